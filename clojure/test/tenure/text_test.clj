(ns tenure.text-test
  (:require
   [clojure.string :as str]
   [clojure.test :refer [deftest is use-fixtures]]
   [tenure.array :as nd]
   [tenure.core :refer [using]]
   [tenure.examples.chat :as chat]
   [tenure.graph :as graph]
   [tenure.quantized :as q]
   [tenure.support :refer [in-scope project-file resources-left-by tiny-model]]
   [tenure.text :as text])
  (:import
   (dev.tenure ArgumentException)))

(use-fixtures :each in-scope)

(deftest a-quantised-matrix-is-a-weight
  (let [weight (nd/astype (nd/reshape (nd/- (nd/remainder (nd/arange 64) 16) 8) [2 32]) :float32)
        matrix (using (q/matrix weight :q4-0))
        x (nd/ones [32] {:dtype :float32})
        layer (fn [{:keys [w]} x] (nd/linear x w (nd/ones [2] {:dtype :float32})))]
    (is (= {:shape [2 32] :format :q4-0 :bytes 36 :device :cpu} (q/describe matrix)))
    (is (nd/equal? weight (q/dequantize (q/from-blocks (q/blocks matrix) :q4-0))))
    (is (nd/equal? (nd/get weight 1) (q/take matrix 1)))
    (is (nd/close? [-15 -15] (layer {:w matrix} x)))
    (is (nd/close? [-15 -15] ((graph/compile layer) {:w matrix} x)))
    (is (nd/close? (nd/sum weight 0) ((graph/grad #(nd/sum (nd/linear % matrix))) x)))
    (is (thrown-with-msg? ArgumentException #":q4-k" (q/matrix weight :q3)))
    (is (thrown? ArgumentException (nd/exp matrix)))))

(deftest a-gguf-file-is-data
  (let [{:keys [metadata tensors]} (using (q/load-gguf (project-file "rust/formats/tests/fixtures/small.gguf")))]
    (is (= [["é" ""] ["日本"]] (metadata "nested")))
    (is (= [7] (nd/->clj (tensors "count"))))
    (is (= :q4-0 (:format (q/describe (tensors "blocks")))))))

(deftest text-becomes-tokens-and-back
  (let [tokenizer (text/load-tokenizer (tiny-model))
        {:keys [ids offsets]} (text/encoding tokenizer "the shapes" {:special-tokens false})]
    (is (= ["the" " shapes"] (mapv #(apply subs "the shapes" %) offsets)))
    (is (= (cons 0 ids) (text/encode tokenizer "the shapes")))
    (is (= "<|begin|>the" (text/decode tokenizer [0 (first ids)] {:special-tokens true})))
    (is (= [[0 1 1] [1 1 1]]
           (nd/->clj (:attention-mask (text/encode-batch tokenizer ["the" "the shapes"] {:pad-left true})))))
    (is (str/ends-with? (text/decode tokenizer (text/encode-chat tokenizer [{:role :user :content "a"}] {:enable_thinking false}))
                        "assistant quick"))))

(deftest a-model-writes-alone-in-a-batch-and-by-hand
  (is (zero? (resources-left-by
               #(using
                  (let [model (text/load-model (tiny-model) {:quantize :q8-0})
                        heard (atom "")
                        options {:max-tokens 8}
                        written (text/generate model "the" (assoc options :on-text (partial swap! heard str)))
                        sequence (text/new-sequence model)]
                    (is (= [:max-tokens @heard] ((juxt :finish :text) written)))
                    (is (= [written] (text/generate-all model ["the"] options)))
                    (is (= (first (:tokens written))
                           (nd/->clj (nd/argmax (text/feed! sequence (text/encode model "the"))))))
                    (is (= [0] (text/tokens (text/truncate! sequence 1))))
                    (is (thrown-with-msg? ArgumentException #":top_k" (text/generate model "a" {:top_k 1})))
                    nil))))))

(deftest the-chat-example-prints-an-answer
  (with-redefs [text/generate (let [generate text/generate]
                                #(generate %1 %2 (assoc %3 :max-tokens 20 :seed 1)))]
    (let [say (chat/start (str (tiny-model)))]
      (is (not (str/blank? (with-out-str (say "Hello"))))))))
