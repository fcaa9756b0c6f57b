(ns tenure.released-test
  "Checks that each var of the last release still takes what it took. `-main` records them."
  (:require
   [clojure.edn :as edn]
   [clojure.set :as set]
   [clojure.string :as str]
   [clojure.test :refer [deftest is]]
   [tenure.support :refer [project-file]])
  (:import
   (clojure.lang RestFn)
   (java.io File)
   (java.lang.reflect Method)))

(def ^:private record (project-file "tests/released/api/clojure.edn"))

(defn- signature
  "What a caller may count on. The arities are the compiled ones, which `:arglists` only sketches."
  [v]
  (let [{:keys [macro doc]} (meta v)
        f @v
        hidden (if macro 2 0)]
    {:kind (cond macro :macro (fn? f) :function :else :value)
     :arities (into (sorted-set)
                    (for [^Method method (.getDeclaredMethods (class f))
                          :when (= "invoke" (.getName method))]
                      (- (.getParameterCount method) hidden)))
     :at-least (when (instance? RestFn f)
                 (- (.getRequiredArity ^RestFn f) hidden))
     :options (into (sorted-set)
                    (map (comp keyword second))
                    (re-seq #"`:([\w?-]+)`" (or (re-find #"(?s)Options: .*" (or doc "")) "")))}))

(defn- losses
  "Says what `old` allowed and `new` does not."
  [old new]
  (let [takes? #(or ((:arities new) %) (some-> (:at-least new) (<= %)))
        least (:at-least old)
        arities (concat (:arities old) (when least (range least (or (:at-least new) least))))]
    (concat (when (not= (:kind old) (:kind new)) [(:kind old)])
            (when (and least (not (:at-least new))) [:any-number-of-arguments])
            (remove takes? arities)
            (set/difference (set (:options old)) (:options new)))))

(deftest every-released-var-keeps-its-arities-and-options
  (let [released (edn/read-string (slurp record))]
    (is (seq released))
    (doseq [[var-name old] released
            :let [v (requiring-resolve var-name)]]
      (when (is (and v (not (:private (meta v)))) (str var-name " is gone"))
        (is (empty? (losses old (signature v))) (str var-name " has lost these"))))))

(deftest a-loss-is-noticed-and-a-gain-is-not
  (let [old {:kind :function :arities #{1 2} :at-least 3 :options #{:axes}}]
    (is (empty? (losses old {:kind :function :arities #{0} :at-least 1 :options #{:axes :dtype}})))
    (is (= [2 3] (losses old (assoc old :arities #{1} :at-least 4))))
    (is (= [:function :any-number-of-arguments :axes]
           (losses old (assoc old :kind :macro :at-least nil :options #{}))))))

(defn- public-vars []
  (let [names (for [^File file (file-seq (project-file "clojure/src"))
                    :when (.isFile file)
                    :let [[head declared] (read-string (slurp file))]
                    :when (= 'ns head)]
                declared)]
    (apply require names)
    (mapcat (comp vals ns-publics) (remove (comp :no-doc meta find-ns) names))))

(defn -main []
  (let [lines (for [v (public-vars)]
                (pr-str (symbol v) (signature v)))]
    (spit record (str "{" (str/join "\n " (sort lines)) "}\n"))))
