(ns tenure.onnx
  "ONNX models in and out. Require it `:as onnx`.

  A model is a symbol, so the functions of `tenure.graph` take it."
  (:refer-clojure :exclude [load])
  (:require
   [tenure.graph :as graph]
   [tenure.impl.callable :as callable]
   [tenure.impl.check :as check]
   [tenure.impl.files :as files]
   [tenure.impl.operator :as operator])
  (:import
   (dev.tenure.graph Symbol)
   (dev.tenure.onnx Onnx)
   (java.io InputStream OutputStream)
   (java.nio.file Path)))

(defn- ->symbol ^Symbol [op x]
  (check/instance op Symbol "a Symbol" x))

(defn load
  "Reads a model from a file, a URL or an InputStream. It joins the current scope, and is
  a function from a map of its inputs to a map of its outputs.

  The option `:operators` has those of `tenure.operator` that run the nodes which Tenure lacks."
  {:arglists '([source options?])}
  (^Symbol [source]
   (load source nil))
  (^Symbol [source options]
   (let [bound (operator/bound "load" options)]
     (callable/symbol-of graph/run (files/read-from "load" source
                                                    #(Onnx/load ^Path % bound)
                                                    #(Onnx/load ^InputStream % bound))))))

(defn save
  "Writes a symbol as a model, to a file or an OutputStream."
  [target sym]
  (let [sym (->symbol "save" sym)]
    (files/write-to "save" target #(Onnx/save ^Path % sym) #(Onnx/save ^OutputStream % sym))))

(defn labels
  "Returns the names of a classifier's classes, in the order of its probabilities."
  [model]
  (vec (Onnx/labels (->symbol "labels" model))))

(defn metadata
  "Returns the map of strings that a model was saved with."
  [model]
  (into {} (Onnx/metadata (->symbol "metadata" model))))
