(ns tenure.text
  "Tokenizers and language models. This needs `dev.tenure/tenure-text` as a dependency.

  A scope owns a tokenizer, a model or a sequence, as it does an array. Wherever a
  tokenizer is taken, a model will do. A message is a map of `:role`, `:content`, and
  anything else that the chat template reads, such as `:tool_calls`."
  (:require
   [clojure.string :as str]
   [clojure.walk :as walk]
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.device :as device]
   [tenure.impl.dtype :as dtype]
   [tenure.impl.files :as files]
   [tenure.impl.quantization :as quantization])
  (:import
   (dev.tenure NDArray)
   (dev.tenure.text EncodeOptions Encoding Generation GenerationOptions LanguageModel LoadOptions Message Sequence Tokenizer)
   (java.util.function Consumer)))

(defn- ->model ^LanguageModel [op x]
  (check/instance op LanguageModel "a language model" x))

(defn- ->sequence ^Sequence [op x]
  (check/instance op Sequence "a sequence of a language model" x))

(defn- ->tokenizer ^Tokenizer [op x]
  (if (instance? LanguageModel x)
    (.tokenizer ^LanguageModel x)
    (check/instance op Tokenizer "a tokenizer or a language model" x)))

(defn- ->text ^String [op x]
  (check/instance op String "a string" x))

(defn- ->tokens ^longs [op tokens]
  (cond
    (instance? NDArray tokens) (.toLongArray ^NDArray tokens)
    (and (seqable? tokens) (not (string? tokens))) (long-array (map #(argument/->long op %) tokens))
    :else (long-array [(argument/->long op tokens)])))

;;; Tokenizers

(defn load-tokenizer
  "Loads a `tokenizer.json`, the folder that has one, or the tokenizer of a GGUF file."
  ^Tokenizer [file]
  (Tokenizer/load (files/->path "load-tokenizer" file)))

(defn- encode-options ^EncodeOptions [op more {:keys [special-tokens plain-text truncate pad-to pad-left] :as options}]
  (check/options op (into [:special-tokens :plain-text :truncate] more) options)
  (cond-> (EncodeOptions/defaults)
    (false? special-tokens) .withoutSpecialTokens
    plain-text .plainText
    truncate (.truncate (argument/->int op truncate))
    pad-to (.padTo (argument/->int op pad-to))
    pad-left .padLeft))

(defn- encoded ^Encoding [op tokenizer text ^EncodeOptions options]
  (if (and (vector? text) (= 2 (count text)))
    (.encodePair (->tokenizer op tokenizer) (->text op (text 0)) (->text op (text 1)) options)
    (.encode (->tokenizer op tokenizer) (->text op text) options)))

(defn encoding
  "Returns the `:ids`, `:type-ids` and `:offsets` of a `text`, or of a vector of two texts.
  An offset is a `[start end]` for `subs`.

  Options: `:special-tokens`, which is false to add none; `:plain-text`, to find none in
  the text; and the length to `:truncate` to."
  ([tokenizer text]
   (encoding tokenizer text nil))
  ([tokenizer text options]
   (let [found (encoded "encoding" tokenizer text (encode-options "encoding" [] options))]
     {:ids (vec (.ids found))
      :type-ids (vec (.typeIds found))
      :offsets (mapv (fn [start end] [(long start) (long end)]) (.starts found) (.ends found))})))

(defn encode
  "Returns just the tokens that [[encoding]] does."
  ([tokenizer text]
   (encode tokenizer text nil))
  ([tokenizer text options]
   (vec (.ids (encoded "encode" tokenizer text (encode-options "encode" [] options))))))

(defn encode-batch
  "Returns the arrays `:ids`, `:attention-mask` and `:type-ids`, with a row for each of
  `texts`. It takes the options of [[encoding]], and also `:pad-to` and `:pad-left`."
  ([tokenizer texts]
   (encode-batch tokenizer texts nil))
  ([tokenizer texts options]
   (let [op "encode-batch"
         options (encode-options op [:pad-to :pad-left] options)
         batch (.pad (->tokenizer op tokenizer) (mapv #(encoded op tokenizer % options) texts) options)]
     {:ids (.ids batch) :attention-mask (.attentionMask batch) :type-ids (.typeIds batch)})))

(defn- by-names [data]
  (walk/postwalk #(if (keyword? %) (name %) %) data))

(defn- ->message [op message]
  (if (and (map? message) (:role message))
    (Message. (check/->name op (:role message))
              (->text op (or (:content message) ""))
              (by-names (dissoc (into {} message) :role :content)))
    (check/expected op "a message, which is a map with :role and :content" message)))

(defn encode-chat
  "Returns the prompt for the turn after `messages`, whose text cannot forge a special
  token. The map of `variables` goes to the chat template, with its keys as they are spelled."
  ([tokenizer messages]
   (encode-chat tokenizer messages nil))
  ([tokenizer messages variables]
   (let [op "encode-chat"]
     (vec (.encodeChat (->tokenizer op tokenizer) (mapv #(->message op %) messages) (by-names (or variables {})))))))

(defn decode
  "Returns the text of `tokens`. With the option `:special-tokens`, it spells those out."
  ([tokenizer tokens]
   (decode tokenizer tokens nil))
  ([tokenizer tokens options]
   (check/options "decode" [:special-tokens] options)
   (if (:special-tokens options)
     (.decodeWithSpecialTokens (->tokenizer "decode" tokenizer) (->tokens "decode" tokens))
     (.decode (->tokenizer "decode" tokenizer) (->tokens "decode" tokens)))))

;;; Models

(defn load-model
  "Loads a GGUF file or a Hugging Face folder.

  Options: the format to `:quantize` to, such as `:q4-0`; the `:cache-type`; the `:device`;
  and `:mapped`, to leave the weights in files that must then stay as they are."
  (^LanguageModel [path]
   (load-model path nil))
  (^LanguageModel [path {:keys [quantize cache-type device mapped] :as options}]
   (let [op "load-model"]
     (check/options op [:quantize :cache-type :device :mapped] options)
     (LanguageModel/load (files/->path op path)
                         (cond-> (LoadOptions/defaults)
                           quantize (.quantize (quantization/coerce op quantize))
                           cache-type (.cacheType (dtype/coerce op cache-type))
                           device (.device (device/coerce op device))
                           mapped .mapped)))))

(defn describe
  "Returns the `:context-length` and the `:vocabulary-size` of `model`."
  [model]
  (let [model (->model "describe" model)]
    {:context-length (.contextLength model) :vocabulary-size (long (.vocabularySize model))}))

(defn new-sequence
  "Returns an empty text of `model`, with a cache of its own."
  ^Sequence [model]
  (.newSequence (->model "new-sequence" model)))

(defn feed!
  "Adds one token or several to `sequence`, and returns the logits of the next."
  ^NDArray [sequence tokens]
  (.feed (->sequence "feed!" sequence) (->tokens "feed!" tokens)))

(defn feed-and-score!
  "As [[feed!]], but returns a row of logits for each token."
  ^NDArray [sequence tokens]
  (.feedAndScore (->sequence "feed-and-score!" sequence) (->tokens "feed-and-score!" tokens)))

(defn feed-each!
  "Adds one of `tokens` to each of `sequences`, as a batch, and returns a row of logits for each."
  ^NDArray [model sequences tokens]
  (let [op "feed-each!"]
    (.feedEach (->model op model) (mapv #(->sequence op %) sequences) (->tokens op tokens))))

(defn tokens
  "Returns the tokens that `sequence` holds."
  [sequence]
  (vec (.tokens (->sequence "tokens" sequence))))

(defn truncate!
  "Has `sequence` forget all but its first `length` tokens, and returns it."
  [sequence length]
  (doto (->sequence "truncate!" sequence)
    (.truncate (argument/->long "truncate!" length))))

;;; Generating

(defn- generation-options
  ^GenerationOptions [op more {:keys [max-tokens temperature top-k top-p repetition-penalty stop seed] :as options}]
  (check/options op (into [:max-tokens :temperature :top-k :top-p :repetition-penalty :stop :seed :variables] more) options)
  (cond-> (GenerationOptions/defaults)
    max-tokens (.maxTokens (argument/->int op max-tokens))
    temperature (.temperature (argument/->double op temperature))
    top-k (.topK (argument/->int op top-k))
    top-p (.topP (argument/->double op top-p))
    repetition-penalty (.repetitionPenalty (argument/->double op repetition-penalty))
    stop (.stop (into-array String (map #(->text op %) (if (coll? stop) stop [stop]))))
    seed (.seed (argument/->long op seed))))

(defn- ->prompt ^longs [op model prompt variables]
  (->tokens op (cond
                 (string? prompt) (encode model prompt)
                 (and (sequential? prompt) (map? (first prompt))) (encode-chat model prompt variables)
                 (map? prompt) (encode-chat model [prompt] variables)
                 :else prompt)))

(defn- generation->map [^Generation generation]
  {:text (.text generation)
   :tokens (vec (.tokens generation))
   :finish (keyword (str/replace (str/lower-case (.name (.finish generation))) "_" "-"))})

(defn generate
  "Continues a `prompt`, which is a string, some messages or some tokens. Returns the new
  `:text` and `:tokens`, and the `:finish`: `:end`, `:stop-string`, `:max-tokens` or `:context`.

  Options: `:max-tokens` (512), `:temperature` (0, for the likeliest token), `:top-k`,
  `:top-p`, `:repetition-penalty`, `:stop` strings and a `:seed`. `:variables` go to the chat
  template. `:on-text` is called with each piece as it comes.
  A `:sequence` is used as the cache, so that only what is new
  in the prompt is read."
  ([model prompt]
   (generate model prompt nil))
  ([model prompt {:keys [on-text sequence] :as options}]
   (let [op "generate"
         settings (generation-options op [:on-text :sequence] options)
         tokens (->prompt op (->model op model) prompt (:variables options))
         on-text (check/function op (or on-text identity))
         listener (reify Consumer (accept [_ piece] (on-text piece)))]
     (generation->map (if sequence
                        (.generate (->sequence op sequence) tokens settings listener)
                        (with-open [own (new-sequence model)]
                          (.generate own tokens settings listener)))))))

(defn generate-all
  "As [[generate]] for each of `prompts`, which are decoded in batches. It takes neither
  `:on-text` nor `:sequence`."
  ([model prompts]
   (generate-all model prompts nil))
  ([model prompts options]
   (let [op "generate-all"]
     (mapv generation->map
           (.generateAll (->model op model) (mapv #(->prompt op model % (:variables options)) prompts) (generation-options op [] options))))))
