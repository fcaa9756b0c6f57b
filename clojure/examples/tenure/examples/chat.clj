(ns tenure.examples.chat
  "A conversation at the REPL.

      (require '[tenure.examples.chat :as chat])
      (def say (chat/start))
      (say \"Why is the sky blue?\")"
  (:require
   [tenure.core :refer [unscoped]]
   [tenure.text :as text])
  (:import
   (dev.tenure.examples.models Chat LanguageModels)))

(defn start
  "Returns a function that says something to `model` and prints the answer as it comes.
  The model is a path, or a name on the Hugging Face hub. It is freed once the function
  has been collected."
  ([]
   (start Chat/SMOL_LM))
  ([model]
   (let [model (unscoped (text/load-model (LanguageModels/locate model)))
         sequence (unscoped (text/new-sequence model))
         history (atom [])]
     (fn [words]
       (let [asked (conj @history {:role :user :content words})
             {:keys [text]} (text/generate model asked {:sequence sequence
                                                        :temperature 0.3
                                                        :top-p 0.9
                                                        :on-text #(do (print %) (flush))})]
         (reset! history (conj asked {:role :assistant :content text}))
         (println))))))
