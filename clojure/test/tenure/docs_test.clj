(ns tenure.docs-test
  "Runs the Clojure snippets of the README and the manual, and checks each `;=> result` in them."
  (:require
   [clojure.string :as str]
   [clojure.test :refer [deftest is testing use-fixtures]]
   [tenure.support :refer [in-scope project-file with-tiny-model]])
  (:import
   (java.io File StringWriter)))

(use-fixtures :each with-tiny-model in-scope)

(defn- snippets [^File page]
  (when (and (.isFile page) (str/ends-with? (.getName page) ".md"))
    (map second (re-seq #"(?ms)^```clojure\R(.*?)^```" (slurp page)))))

(defn- forms
  "Reads `snippet`, with each result comment turned into a tagged literal."
  [snippet]
  (binding [*default-data-reader-fn* tagged-literal]
    (read-string (str "[" (str/replace snippet #";+ ?=> (.*)" #(str "#doc/result " (pr-str (second %)))) "\n]"))))

(defn- run-snippet [snippet]
  (reduce (fn [value form]
            (if (tagged-literal? form)
              (is (= (:form form) (pr-str value)) snippet)
              (eval form)))
          nil
          (forms snippet)))

(deftest snippets-run-and-give-what-they-say
  (is (seq (snippets (project-file "docs/clojure.md"))))
  (doseq [page (cons (project-file "README.md") (file-seq (project-file "docs")))]
    (testing (str page)
      (binding [*ns* (create-ns (gensym "page"))
                *out* (StringWriter.)]
        (refer-clojure)
        (run! run-snippet (snippets page))))))

(deftest the-numpy-table-gives-its-results
  (let [rows (re-seq #"(?m)^\| `[^`]+` \| `[^`]+` \| `([^`]+)` \| `([^`]+)` \|$"
                     (slurp (project-file "docs/numpy.md")))]
    (is (seq rows))
    (binding [*ns* (create-ns (gensym "table"))]
      (refer-clojure)
      (require '[tenure.array :as nd])
      (doseq [[_ code result] rows]
        (is (= (read-string result)
               (eval (read-string (str "(let [x (nd/array [[1.0 2.0] [3.0 4.0]])] (nd/->clj " code "))"))))
            code)))))
