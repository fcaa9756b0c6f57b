(ns tenure.support
  "What the tests share."
  (:require
   [clojure.java.io :as io]
   [tenure.core :refer [using]])
  (:import
   (dev.tenure.memory Memory)
   (dev.tenure.text TinyModel)
   (java.io File)))

(defn in-scope
  "A fixture that leaves nothing for the collector, which would disturb later counts."
  [run-test]
  (using (run-test) nil))

(defn resources-left-by [f]
  (let [before (.liveResources (Memory/stats))]
    (f)
    (- (.liveResources (Memory/stats)) before)))

(defn project-file ^File [path]
  (io/file (System/getProperty "tenure.root" ".") path))

(defn temporary-file ^File [suffix]
  (doto (File/createTempFile "tenure" suffix) .deleteOnExit))

(def ^:private tiny-home
  (delay (let [home (project-file "clojure/build/tmp/home")]
           (TinyModel/talking (.toPath (io/file home "models/SmolLM2-135M-Instruct")))
           home)))

(defn tiny-model
  "Returns the folder of a language model that babbles."
  ^File []
  (io/file @tiny-home "models/SmolLM2-135M-Instruct"))

(defn with-tiny-model
  "A fixture that puts that model where the manual has a real one."
  [run-test]
  (let [home (System/setProperty "user.home" (str @tiny-home))]
    (try (run-test) (finally (System/setProperty "user.home" home)))))
