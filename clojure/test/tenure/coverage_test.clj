(ns tenure.coverage-test
  "Fails when a public method of the Java API has no Clojure form."
  (:require
   [clojure.edn :as edn]
   [clojure.java.io :as io]
   [clojure.string :as str]
   [clojure.test :refer [deftest is]]
   [tenure.support :refer [project-file]])
  (:import
   (java.io File)
   (java.lang.reflect Method Modifier)))

(def ^:private namespaces
  '[tenure.array tenure.control tenure.core tenure.graph tenure.image tenure.memory tenure.onnx
    tenure.operator tenure.quantized tenure.schedule tenure.text tenure.train tenure.tree])

(def ^:private forms
  "The var that serves a class or a method, where that has not the same name as the method."
  (edn/read-string (slurp (project-file "clojure/test/tenure/coverage.edn"))))

(defn- public-classes []
  (letfn [(with-nested [^Class type]
            (when (Modifier/isPublic (.getModifiers type))
              (cons type (mapcat with-nested (.getDeclaredClasses type)))))]
    (for [[_ package] (re-seq #"exports ([\w.]+);" (slurp (project-file "java/core/src/main/java/module-info.java")))
          ^File file (.listFiles (project-file (str "java/core/src/main/java/" (str/replace package "." "/"))))
          :let [[_ simple] (re-matches #"(\w+)\.java" (.getName file))]
          :when simple
          type (with-nested (Class/forName (str package "." simple)))]
      type)))

(defn- features
  "Returns `[class method]`, as symbols, for each public method that is more than Java's custom."
  []
  (set (for [^Class type (public-classes)
             ^Method method (.getDeclaredMethods type)
             :when (and (Modifier/isPublic (.getModifiers method))
                        (not (.isSynthetic method))
                        (not (#{"equals" "hashCode" "toString" "values" "valueOf" "close" "isClosed"} (.getName method))))]
         [(symbol (str/replace (.getName type) #".*\." "")) (symbol (.getName method))])))

(def ^:private homes
  "Where a method's function has its name, or that with a mark."
  '{Cancellation tenure.core Deferred tenure.graph DType tenure.array FFT tenure.array Generator tenure.array
    Memory tenure.memory ND tenure.array NDArray tenure.array Optimizer tenure.train Scalar tenure.array
    Symbol tenure.graph Tenure tenure.core Transforms tenure.graph Control tenure.control
    CompiledFunction tenure.graph Onnx tenure.onnx Schedule tenure.schedule})

(defn- kebab-case [method]
  (str/lower-case (str/replace (name method) #"([a-z\d])([A-Z])" "$1-$2")))

(defn- form-of [[type method]]
  (or (get-in forms [type method])
      (get-in forms [type :all])
      (when-some [home (homes type)]
        (some #(some-> (ns-resolve home (symbol (str (kebab-case method) %)))
                       symbol
                       (as-> found (when (= (name home) (namespace found)) found)))
              ["" "!" "?"]))))

(deftest every-public-java-method-has-a-clojure-form
  (apply require namespaces)
  (let [all (features)]
    (is (< 300 (count all)))
    (is (empty? (sort (remove #(some-> (form-of %) resolve) all))))
    (is (empty? (for [[type methods] forms
                      method (keys (dissoc methods :all))
                      :when (not (all [type method]))]
                  [type method]))
        "coverage.edn names methods that are gone")
    (is (nil? (form-of '[Memory somethingNew])))))

(deftest every-counter-and-setting-has-its-key
  (apply require namespaces)
  (doseq [[type method] (features)
          :when ('#{MemoryStats WorkspaceStats WorkspaceConfig$Builder Optimizer$Builder Plan ArchiveMember} type)
          :when (not (get-in forms [type method]))
          :let [docs (map (comp :doc meta resolve) (cons (get-in forms [type :all]) '[tenure.train/sgd]))
                key-name (str "`:" (str/replace (kebab-case method) #"^is-(.*)" "$1?") "`")]]
    (is (some #(str/includes? % key-name) docs) (str type " " method))))

(deftest every-public-var-is-documented
  (apply require namespaces)
  (is (empty? (filter (comp str/blank? :doc meta) (mapcat (comp vals ns-publics) namespaces)))))

(deftest clj-kondo-is-told-of-each-macro-that-binds-names
  (apply require namespaces)
  (let [{:keys [lint-as]} (edn/read-string (slurp (io/resource "clj-kondo.exports/dev.tenure/tenure-clojure/config.edn")))]
    (is (every? resolve (mapcat identity lint-as)))
    (doseq [v (mapcat (comp vals ns-publics) namespaces)
            :when (and (:macro (meta v)) (some #{'bindings} (first (:arglists (meta v)))))]
      (is (lint-as (symbol v)) (str v)))))
