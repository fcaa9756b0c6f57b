(ns tenure.impl.quantization
  "Formats of quantised blocks as keywords."
  {:no-doc true}
  (:require
   [clojure.string :as str]
   [tenure.impl.check :as check])
  (:import
   (dev.tenure Quantization)))

(defn ->keyword [^Quantization format]
  (keyword (str/replace (str/lower-case (.name format)) "_" "-")))

(def ^:private by-keyword
  (into (sorted-map) (map (juxt ->keyword identity)) (Quantization/values)))

(defn coerce ^Quantization [op format]
  (or (when (keyword? format) (by-keyword format))
      (check/instance op Quantization (str "one of " (str/join ", " (keys by-keyword))) format)))
