(ns tenure.graph-test
  (:require
   [clojure.test :refer [are deftest is use-fixtures]]
   [clojure.walk :as walk]
   [tenure.array :as nd]
   [tenure.core :refer [using]]
   [tenure.graph :as graph]
   [tenure.support :refer [in-scope resources-left-by temporary-file]])
  (:import
   (clojure.lang ArityException)
   (dev.tenure ArgumentException ClosedResourceException DTypeException ShapeException TraceException)
   (dev.tenure.graph Deferred Symbol)
   (java.io ByteArrayInputStream ByteArrayOutputStream ObjectInputStream ObjectOutputStream)))

(use-fixtures :each in-scope)

(defn- values [tree]
  (walk/postwalk #(if (nd/array? %) (nd/->clj %) %) tree))

(defn- counting [traces f]
  (graph/compile (fn [& args]
                   (swap! traces inc)
                   (apply f args))))

(defrecord Layer [w b])

(deftest deferred-nests-pauses-and-is-restored
  (is (= [true false true]
         (graph/deferred
           [(Deferred/isActive)
            (graph/paused (Deferred/isActive))
            (graph/deferred (Deferred/isActive))])))
  (is (= [2 4] (nd/->clj (graph/deferred (nd/* (nd/array [1 2]) 2)))))
  (is (thrown? ShapeException (graph/deferred (nd/+ (nd/ones 2) (nd/ones 3)))))
  (is (not (Deferred/isActive))))

(deftest a-symbol-survives-a-file
  (let [x (nd/array [1.0 2.0])
        file (temporary-file ".safetensors")]
    (graph/save-symbol file (graph/deferred (graph/symbol {:in/x x} {:out/y (nd/* x 3)})))
    (is (= {:out/y [3.0 6.0 9.0]} (values (graph/run (graph/load-symbol file) {:in/x [1.0 2.0 3.0]}))))
    (is (thrown-with-msg? ArgumentException #"inside deferred" (graph/symbol {:x x} {:y x})))
    (is (thrown-with-msg? ArgumentException #"a Symbol" (graph/run 'x {})))))

(deftest only-reading-sizes-fixes-them
  (let [run-after (fn [look]
                    (let [x (nd/ones [2 3])
                          sym (graph/deferred
                                (let [y (nd/* x 2)]
                                  (look y)
                                  (graph/symbol {:x x} {:total (nd/sum y)})))]
                      (values (:total (graph/run sym {:x (nd/ones [1 3])})))))]
    (are [look] (= 6.0 (run-after look))
      pr-str
      nd/->clj
      #(nd/dim % 1)
      (graph/compile nd/exp))
    (are [look] (thrown? ShapeException (run-after look))
      nd/shape
      nd/size
      #(nd/dim % 0))))

(deftest traced-arrays-print-but-cannot-be-read
  (let [state (nd/zeros 1)
        printed (atom [])
        show #(swap! printed conj (pr-str %))]
    ((graph/compile (fn [x]
                      (show x)
                      (show state)
                      (show (nd/assign! state x))
                      (is (string? (pr-str (nd/get x (nd/greater x 0)))))
                      (is (thrown? TraceException (nd/->clj x)))))
     (nd/ones 1))
    (is (= (for [data [:traced [0.0] :traced]]
             (str "#tenure/array {:dtype :float64, :shape [1], :data " data "}"))
           @printed))))

(deftest compile-keeps-structure-and-constants
  (let [f (graph/compile (fn [{:keys [layers]} x]
                           {:outputs (for [{:keys [w b]} layers] (nd/+ (nd/* w x) b))
                            :first (first layers)
                            :note [:done nil]}))
        call #(f {:layers [(->Layer (nd/array %) 1) {:w (nd/array 3) :b (nd/array 4)}]} (nd/array 10))]
    (is (= {:outputs [21 34] :first (->Layer 2 1) :note [:done nil]} (values (call 2))))
    (is (= [51 34] (values (:outputs (call 5)))))
    (is (nil? ((graph/compile (constantly nil)))))))

(deftest structure-shapes-and-constants-are-the-signature
  (let [traces (atom 0)
        f (counting traces (fn [{:keys [x by]}] {:size (nd/size x) :y (nd// x by)}))
        by (nd/scalar 2.0)]
    (are [argument result count] (= [result count] [(values (f argument)) @traces])
      {:x (nd/array [2.0]) :by 2} {:size 1 :y [1.0]} 1
      {:x (nd/array [4.0]) :by 2} {:size 1 :y [2.0]} 1
      {:x (nd/array [4.0]) :by 4} {:size 1 :y [1.0]} 2
      {:x (nd/array [4.0 8.0]) :by 2} {:size 2 :y [2.0 4.0]} 3
      {:x (nd/array [6.0]) :by 2} {:size 1 :y [3.0]} 3
      {:by (nd/array [4.0]) :x (nd/array [2.0])} {:size 1 :y [0.5]} 4
      {:x (nd/array [2.0]) :by (nd/array [4.0])} {:size 1 :y [0.5]} 5
      {:x (nd/array [1.0]) :by 0.0} {:size 1 :y [##Inf]} 6
      {:x (nd/array [1.0]) :by -0.0} {:size 1 :y [##-Inf]} 7
      {:x (nd/array [1.0]) :by by} {:size 1 :y [0.5]} 8
      {:x (nd/array [1.0]) :by (nd/assign! by 4)} {:size 1 :y [0.25]} 8)))

(deftest the-kinds-of-collection-are-in-the-signature
  (let [x (nd/ones 1)
        f (graph/compile (juxt record? vector?))]
    (is (= [[true false] [false false] [false true] [false false]]
           (map f [(->Layer x x) {:w x :b x} [x] (list x)])))))

(deftest a-constant-that-depends-on-elements-is-refused
  (let [f (graph/compile #(nd/size (nd/get % (nd/greater % 0))))]
    (is (= 1 (f (nd/array [1 -1]))))
    (is (thrown-with-msg? TraceException #"as an array" (f (nd/array [1 1]))))))

(deftest threads-share-a-bounded-cache
  (let [x (nd/array 1)
        f (graph/compile nd/+)
        call-all (fn [start] (mapv #(using (nd/->clj (f x %))) (range start (+ start 100))))]
    (is (= 32 (resources-left-by
                #(is (= (for [start (range 4)] (range (inc start) (+ start 101)))
                        (mapv deref (mapv (fn [start] (future (call-all start))) (range 4))))))))))

(deftest a-scope-owns-a-compiled-function
  (let [kept (atom nil)]
    (is (zero? (resources-left-by
                 #(using ((reset! kept (using (graph/compile nd/exp))) (nd/ones 1)) nil))))
    (is (nd/closed? @kept))
    (is (thrown? ClosedResourceException (@kept (nd/ones 1))))))

(deftest gradients-have-the-structure-of-the-first-argument
  (let [point {:layers [(->Layer (nd/array [1.0 2.0]) (nd/array 3.0))] :power 2}
        f (fn [{[{:keys [w b]}] :layers power :power} scale]
            [(nd/* scale b (nd/sum (nd/pow w power))) {:twice (nd/* w 2) :tag :extra}])
        gradient {:layers [(->Layer [60.0 120.0] 50.0)] :power nil}]
    (doseq [prepare [identity graph/compile]]
      (is (= gradient (values ((prepare (graph/grad f)) point 10))))
      (is (= [[150.0 {:twice [2.0 4.0] :tag :extra}] gradient]
             (values ((prepare (graph/value-and-grad f)) point 10)))))
    (is (= 2 (resources-left-by #((graph/grad f) point 10))))))

(deftest gradients-nest-and-may-branch-on-values
  (let [cube (graph/compile #(nd/pow % 3))
        bent #(if (pos? (nd/->clj %)) (nd/square %) (nd/- %))]
    (is (= 12.0 (values ((graph/grad (graph/grad cube)) (nd/array 2.0)))))
    (is (= [6.0 -1.0] (values (map #((graph/grad bent) (nd/array %)) [3.0 -3.0]))))))

(deftest misuse-is-named-and-leaks-nothing
  (let [x (nd/ones 2)
        n (nd/arange 2)]
    (are [type message form] (zero? (resources-left-by #(is (thrown-with-msg? type message form))))
      ArgumentException #"compile: expected a function" (graph/compile 1)
      ArgumentException #"arrays in the first" ((graph/grad nd/sum) [1.0 2.0])
      ArgumentException #"begins with one" ((graph/grad (fn [x] {:loss (nd/sum x)})) x)
      ShapeException #"one element" ((graph/value-and-grad nd/exp) x)
      DTypeException #"int64" ((graph/grad nd/mean) n))))

(deftest a-symbol-is-a-function-and-still-a-symbol
  (let [x (nd/array [1.0])
        sym (using (graph/deferred (graph/symbol {:x x} {:y (nd/* x 3)})))
        bytes (ByteArrayOutputStream.)]
    (is (= {:y [6.0]} (values (sym {:x [2.0]})) (values (apply sym [{:x [2.0]}]))))
    (is (= {:x [3.0]} (values ((graph/compile (graph/grad (comp nd/sum :y sym))) {:x x}))))
    (is (= [[:x] [:y]] ((juxt graph/input-names graph/output-names) sym)))
    (is (re-find #"digraph" (graph/->dot sym)))
    (is (thrown? ArityException (sym)))
    (with-open [out (ObjectOutputStream. bytes)]
      (.writeObject out sym))
    (with-open [^Symbol copy (.readObject (ObjectInputStream. (ByteArrayInputStream. (.toByteArray bytes))))]
      (is (= {:y [3.0]} (values (graph/run copy {:x x})))))
    (is (= -1 (resources-left-by #(nd/close! sym))))
    (is (thrown? ClosedResourceException (sym {:x x})))))

(deftest a-vjp-matches-cotangents-by-key
  (let [f (fn [{:keys [x n]}] {:twice (nd/* x n) :total (nd/sum (nd/square x)) :note :kept})]
    (doseq [prepare [identity graph/compile]]
      (is (= [{:twice [2.0 4.0] :total 5.0 :note :kept} {:x [22.0 40.0] :n nil}]
             (values ((prepare (partial graph/vjp f))
                      {:x (nd/array [1.0 2.0]) :n (nd/array 2)}
                      {:total (nd/array 10.0) :twice (nd/array [1.0 0.0])})))))
    (is (thrown-with-msg? ArgumentException #"but the cotangent" (graph/vjp nd/exp (nd/ones 1) {:y (nd/ones 1)})))))

(deftest a-custom-gradient-takes-trees
  (let [through (graph/custom-gradient (fn [{:keys [x]} step] {:y (nd/* step (nd/round (nd// x step)))})
                                       (fn [[_ _] _ {:keys [y]}] [{:x y} nil]))
        point {:x (nd/array [1.4]) :step (nd/array 0.5)}
        loss (fn [p] (nd/sum (nd/square (:y (through (select-keys p [:x]) (:step p))))))]
    (is (= 2.25 (values (loss point))))
    (doseq [prepare [identity graph/compile]]
      (is (= {:x [3.0] :step 0.0} (values ((prepare (graph/grad loss)) point)))))
    (doseq [rule [(fn [_ _ y] y) (fn [_ _ y] [{:typo y}])]]
      (is (thrown-with-msg? ArgumentException #"^custom-gradient"
                            ((graph/grad (graph/custom-gradient (comp nd/sum :x) rule)) point))))))

(deftest plans-profiles-and-hooks-are-data
  (let [x (nd/arange 1000.0)
        f (graph/compile (fn [{:keys [x]}] (nd/sqrt (nd/+ x 1))))
        seen (atom [])]
    (is (= [1 8000 false] ((juxt (comp count :kernels) :activation-bytes :lower-bound?) (graph/plan f {:x x}))))
    (is (pos? (:nanos (first (:kernels (graph/profile f {:x x}))))))
    (is (zero? (resources-left-by #(is (:lower-bound? (graph/plan (fn [x] (nd/get x (nd/greater x 1))) x))))))
    ((graph/with-hook f (fn [{:keys [operation output inputs]}]
                          (swap! seen conj [operation (nd/element (first inputs) 3) (nd/element output 3)])))
     {:x x})
    (is (= [["add" 3.0 4.0] ["sqrt" 4.0 2.0]] @seen))
    (is (= 1 (graph/trace-count f)))))
