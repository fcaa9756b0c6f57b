(ns tenure.core-test
  "Scopes, threads, workspaces and cancellations."
  (:require
   [clojure.test :refer [are deftest is testing use-fixtures]]
   [tenure.array :as nd]
   [tenure.core :refer [bind-scope cancel! cancellation cancelled? current-scope unscoped using with-cancellation with-do with-let with-workspace within workspace]]
   [tenure.support :refer [in-scope resources-left-by]])
  (:import
   (clojure.lang Compiler$CompilerException PersistentQueue)
   (dev.tenure ArgumentException CancelledException ClosedResourceException NDArray ResourceHolder ResourceScope)
   (dev.tenure.memory WorkspaceConfig WorkspaceManager)
   (java.io IOException)
   (java.time Duration)))

(use-fixtures :each in-scope)

(defrecord Layer [weights more])
(defrecord Blank [])

(deftype Holder [held]
  ResourceHolder
  (resources [_] held))

(defrecord Cached [weights cache]
  ResourceHolder
  (resources [_] [@cache]))

(defn- fresh [] (nd/array [1 2]))

(deftest the-result-passes-to-the-enclosing-scope-and-the-rest-is-freed
  (let [temporary (promise)
        result (using (deliver temporary (fresh)) (nd/* @temporary 2))]
    (is (nd/closed? @temporary))
    (is (= [2 4] (nd/->clj result)))
    (is (.contains (current-scope) result))))

(deftest a-body-may-give-anything
  (is (= [nil nil false 1] [(using) (using nil) (using false) (with-do 0 1)])))

(deftest a-throwing-body-frees-everything-and-its-exception-is-not-wrapped
  (is (zero? (resources-left-by #(is (thrown? IOException (using (fresh) (throw (IOException.))))))))
  (is (zero? (resources-left-by #(is (thrown? IOException (using [(fresh) (lazy-seq (throw (IOException.)))])))))))

(deftest with-let-and-with-do-open-a-scope
  (is (= 1 (resources-left-by #(with-let [[a b] [(fresh) (fresh)] c (nd/+ a b)] (nd/* c c)))))
  (is (= 1 (resources-left-by #(with-do (fresh) (fresh))))))

(deftest with-let-checks-its-bindings
  (doseq [bindings ['[x] '(x 1) 'x]]
    (is (re-find #"with-let requires a vector"
                 (try (str (macroexpand-1 `(with-let ~bindings 1)))
                      (catch Compiler$CompilerException e (ex-message (ex-cause e))))))))

(deftest arrays-are-found-in-every-kind-of-data
  (are [form] (let [made (promise)]
                (with-let [x (fresh)] (deliver made x) form)
                (not (nd/closed? @made)))
    [1 [[x]]]
    (subvec [0 x] 1)
    (list x)
    {:a {:b x}}
    {x :key}
    (assoc (zipmap (range 20) (range)) :x x)
    (first {:a x})
    (vals {:a x})
    (sorted-map 1 x)
    #{x}
    (sorted-set-by #(compare (hash %1) (hash %2)) x)
    (->Layer x nil)
    (->Holder [x])
    (->Holder (map identity [nil (->Holder #{x})]))
    [(->Holder nil) x]
    (->Cached x (atom nil))
    (->Cached nil (atom x))
    (assoc (->Layer nil nil) :extra x)
    [(->Blank) x]
    (conj PersistentQueue/EMPTY 1 x)
    (object-array [x])
    (repeat 3 x)
    (take 3 (cycle [1 x]))
    (rseq [x 1])
    [(range 1e12) (range 1000000000000) x]))

(deftest lazy-sequences-are-realised-inside-the-scope
  (are [form] (= [[2 4] [3 6]] (map nd/->clj (flatten (with-let [x (fresh)] form))))
    (map #(nd/* x %) [2 3])
    (for [i [2 3]] (for [j [1]] (nd/* x i j)))
    (cons (nd/* x 2) (lazy-seq [(nd/* x 3)]))
    [(take 2 (iterate #(nd/+ % x) (nd/* x 2)))]
    (sequence (map #(nd/* x %)) [2 3])
    (vals (sorted-map 1 (map #(nd/* x %) [2 3])))))

(deftest an-endless-sequence-is-an-error-that-states-the-limit
  (are [form] (zero? (resources-left-by
                       #(is (thrown-with-msg? ArgumentException #"endless.*1,000,000"
                                              (with-let [x (fresh)] form)))))
    (range)
    (repeat x)
    (cycle [x 1])
    (cons x (range))
    (iterate inc 0)
    (repeatedly range)
    {:a [(map identity (repeat x))]}
    (->Layer x (range))))

(deftest the-limit-counts-lazy-elements-alone
  (is (= 1000000 (count (using (map inc (range 1000000))))))
  (is (thrown? ArgumentException (using (map inc (range 1000001)))))
  (is (= 1000001 (count (using (vec (range 1000001)))))))

(deftest what-is-not-searched-is-freed
  (is (nd/closed? @(using (atom (fresh)))))
  (is (nd/closed? (:x (meta (using (with-meta [] {:x (fresh)})))))))

(deftest unscoped-and-detached-arrays-outlive-the-scope
  (let [kept (atom [])]
    (using (swap! kept conj (unscoped (fresh)) (nd/detach (fresh)) (within nil (fresh))) nil)
    (is (= [[1 2] [1 2] [1 2]] (map nd/->clj @kept)))
    (run! NDArray/.close @kept))
  (is (nil? (unscoped (current-scope)))))

(deftest a-scope-can-be-carried-to-other-threads
  (let [made (with-open [scope (ResourceScope/open)]
               (is (nil? @(future (current-scope))))
               (into [@(future (within scope (fresh)))]
                     (pmap (bind-scope nd/zeros) [1 2 3])))]
    (is (= [true true true true] (map nd/closed? made))))
  (testing "but not once it is closed"
    (is (thrown? ClosedResourceException ((using (bind-scope fresh)))))))

(deftest a-workspace-cycle-keeps-its-result-alone
  (with-open [arena (WorkspaceManager/create (.build (WorkspaceConfig/builder)))]
    (let [temporary (atom nil)
          results (mapv #(with-workspace arena (nd/* (reset! temporary (fresh)) %)) [1 2 3])]
      (is (= [[1 2] [2 4] [3 6]] (map nd/->clj results)))
      (is (nd/closed? @temporary))
      (is (= 3 (.cycles (.stats arena)))))))

(deftest a-name-gives-the-threads-own-workspace
  (is (= 3 (with-workspace :test/step (nd/->clj (nd/sum (fresh))))))
  (is (= 1 (.cycles (.stats (workspace "test/step")))))
  (is (WorkspaceManager/destroy "test/step"))
  (is (thrown? ArgumentException (with-workspace 1))))

(deftest a-holder-of-an-endless-sequence-is-an-error
  (is (thrown? ArgumentException (using (->Holder (repeat 1))))))

(defn- long-sum []
  (using (nd/sum (nd/broadcast-to (nd/ones 1000) [300000000 1000]))))

(deftest a-limit-is-milliseconds-or-a-duration
  (doseq [limit [0 -1 ##-Inf Duration/ZERO]]
    (is (cancelled? (cancellation limit))))
  (doseq [limit [nil 3600000 3.6e6 ##Inf Long/MAX_VALUE 100000000000000000000N (Duration/ofHours 1)]]
    (is (= [1 2] (with-cancellation limit (nd/->clj (fresh))))))
  (doseq [limit [20 20.0 40/2 (Duration/ofMillis 20)]]
    (is (thrown-with-msg? CancelledException #"deadline of 20 ms" (with-cancellation limit (long-sum)))))
  (doseq [limit [:soon "20" ##NaN]]
    (is (thrown-with-msg? ArgumentException #"milliseconds" (cancellation limit)))))

(deftest a-cancelled-body-is-stopped-and-leaves-nothing
  (let [c (cancellation)]
    (is (not (cancelled? c)))
    (is (zero? (resources-left-by
                 #(is (thrown? CancelledException
                               (with-cancellation c (using (fresh) (cancel! c) (fresh))))))))
    (is (cancelled? c))
    (is (= [1 2] (nd/->clj (fresh))))))

(deftest future-cancel-stops-a-call
  (let [started (promise)
        outcome (promise)
        task (future
               (deliver outcome
                        (try (with-cancellation nil (deliver started true) (long-sum))
                             (catch CancelledException e (ex-message e)))))]
    @started
    (future-cancel task)
    (is (re-find #"interrupted" @outcome))))
