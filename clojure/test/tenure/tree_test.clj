(ns tenure.tree-test
  (:require
   [clojure.java.io :as io]
   [clojure.test :refer [are deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.graph :as graph]
   [tenure.support :refer [in-scope resources-left-by temporary-file]]
   [tenure.train :as train]
   [tenure.tree :as tree])
  (:import
   (dev.tenure ArgumentException FormatException ShapeException)
   (java.io ByteArrayInputStream ByteArrayOutputStream)))

(use-fixtures :each in-scope)

(defrecord Layer [w b])

(defn- model []
  {:layers [(->Layer (nd/array [1.0 2.0]) nil)] :steps (nd/array 3) :activation :relu})

(defn- values [x] (tree/map nd/->clj x))

(deftest map-keeps-structure-and-passes-over-the-rest
  (let [m (model)
        gradient ((graph/grad #(nd/sum (nd/* (-> % :layers first :w) (:steps %)))) m)]
    (is (= {:layers [(->Layer [3.0 3.0] nil)] :steps nil :activation nil} (values gradient)))
    (is (= {:layers [(->Layer [-2.0 -1.0] nil)] :steps 3 :activation :relu} (values (tree/map nd/- m gradient))))
    (is (= [[1.0 2.0] 3] (map nd/->clj (tree/leaves m))))
    (is (= {:a 3 :b 30} (values (tree/map nd/+ {:a (nd/array 1) :b (nd/array 10)} {:b 20 :a 2}))))
    (is (= (values m) (values (tree/map nd/- m (assoc gradient :layers nil)))))
    (is (thrown-with-msg? ArgumentException #"\[:steps\]" (tree/map nd/- m (dissoc gradient :steps))))
    (is (thrown-with-msg? ArgumentException #"\[:steps\]" (tree/map nd/- (dissoc m :steps) m)))))

(deftest flatten-and-unflatten-go-by-name
  (let [m (model)]
    (is (= {"layers.0.w" [1.0 2.0] "steps" 3} (values (tree/flatten m))))
    (is (= (values (tree/map nd/negative m)) (values (tree/unflatten m (tree/map nd/negative (tree/flatten m))))))
    (is (thrown-with-msg? ArgumentException #"no array has the name \"layers.0.w\"" (tree/unflatten m {"layers.0.w" 1})))
    (is (thrown-with-msg? ShapeException #"\"w\" has shape \(3,\)" (tree/unflatten {:w (nd/ones 2)} {:w (nd/ones 3)})))))

(deftest a-file-keeps-keys-and-structure
  (let [x (nd/array [1 2] {:dtype :int16})
        fresh #(nd/copy x)
        file (temporary-file ".safetensors")]
    (doseq [saved [(model)
                   x
                   {}
                   [nil '(1 2.5 "three \"3\"" \4 5/6 7N sym) #{:a} #uuid "00000000-0000-0000-0000-000000000001"]
                   {:w (fresh) "w" (fresh) 'w (fresh) :a {:b (fresh)} "a.b" (fresh) "__metadata__" (fresh)}
                   {(keyword "mean income") (fresh) :enc/w (fresh) 0 (fresh) [1 :k] (fresh) nil (fresh) "größe" #{x}}
                   (sorted-map 2 x 1 (assoc (->Layer x x) :extra (list x)))]]
      (binding [*print-length* 1 *print-level* 1]
        (tree/save file saved))
      (doseq [loaded [(tree/load file)
                      (tree/load (io/as-url file))
                      (let [out (ByteArrayOutputStream.)]
                        (tree/save out saved)
                        (tree/load (ByteArrayInputStream. (.toByteArray out))))]]
        (is (= (values saved) (values loaded)))
        (is (= (sorted? saved) (sorted? loaded)))
        (is (= (frequencies (map nd/dtype (tree/leaves saved))) (frequencies (map nd/dtype (tree/leaves loaded)))))))
    (tree/save file (apply array-map (mapcat #(vector (str "layer" %) x) (range 20))))
    (is (= (map #(str "layer" %) (range 20)) (keys (tree/load file))))
    (tree/save file {:tied [x x]})
    (is (= ["tied.0"] (map :name (nd/list-members file))))
    (is (apply identical? (:tied (tree/load file))))))

(deftest what-a-file-cannot-hold-is-refused-before-it-is-written
  (let [file (doto (temporary-file ".safetensors") (spit "old"))]
    (are [saved message] (thrown-with-msg? ArgumentException message (tree/save file saved))
      {:layers [{:activation nd/relu}]} #"at \[:layers 0 :activation\]"
      {(nd/ones 1) 1} #"an array as a key"
      (sorted-map-by > 1 2) #"comparator")
    (is (= "old" (slurp file)))))

(defn- file-with [structure & {:keys [version] :or {version "1"}}]
  (doto (temporary-file ".safetensors")
    (nd/save-all {"w" [1]} {:metadata {"tenure.tree" structure "tenure.tree.version" version}})))

(deftest version-1-of-the-format-is-read
  (is (= {(keyword "a b") (->Layer [1] (sorted-set 1)) 'x [1]}
         (values (tree/load (file-with (str "{#tenure/keyword [nil \"a b\"] #tenure/record [\"tenure.tree_test.Layer\""
                                            " {:w #tenure/named \"w\" :b #tenure/sorted #{1}}]"
                                            " #tenure/symbol [nil \"x\"] #tenure/named \"w\"}")))))))

(deftest a-damaged-structure-is-named-and-leaves-nothing
  (are [file message] (let [source file]
                        (zero? (resources-left-by #(is (thrown-with-msg? FormatException message (tree/load source))))))
    (file-with "[#tenure/named \"w\"") #"damaged"
    (file-with "#=(System/exit 1)") #"damaged"
    (file-with "#tenure/named \"v\"") #"\"v\" is missing"
    (file-with "[]") #"no place in the tree"
    (file-with "#tenure/record [\"java.lang.String\" {}]") #"Require its namespace"
    (file-with (apply str (repeat 100000 "["))) #"too deeply"
    (file-with "[]" :version "2") #"version \"2\""))

(deftest any-other-archive-gives-its-arrays-by-name
  (let [m (model)
        file (temporary-file ".safetensors")]
    (train/save file (train/sgd m 0.1))
    (is (nd/equal? [1 2] (get (tree/load file) "layers.0.w")))))
