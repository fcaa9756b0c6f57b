(ns digits
  "Trains a two-layer classifier on the first 1,500 digits of a file, and tests it on the rest."
  (:require
   [tenure.array :as nd]
   [tenure.core :refer [using with-let]])
  (:import
   (dev.tenure Generator)
   (dev.tenure.memory Memory)))

(defn- train [file]
  (with-let [digits (nd/load-all file)
             images (nd// (nd/reshape (digits "images") [-1 64]) 16)
             x (nd/get images ":1500")
             targets (nd/take (nd/eye 10) (nd/get (digits "labels") ":1500") 0)
             random (Generator/of 7)
             w1 (nd/* 0.1 (nd/normal random [64 128]))
             w2 (nd/* 0.1 (nd/normal random [128 10]))]
    (dotimes [_ 300]
      (using
        (let [hidden (nd/relu (nd/matmul x w1))
              error (nd// (nd/- (nd/softmax (nd/matmul hidden w2)) targets) 3000)
              hidden-error (nd/* (nd/matmul error (nd/transpose w2)) (nd/greater hidden 0))]
          (nd/assign! w2 (nd/- w2 (nd/matmul (nd/transpose hidden) error)))
          (nd/assign! w1 (nd/- w1 (nd/matmul (nd/transpose x) hidden-error))))))
    (-> (nd/get images "1500:")
        (nd/matmul w1)
        nd/relu
        (nd/matmul w2)
        (nd/argmax 1)
        (nd/equal (nd/get (digits "labels") "1500:"))
        nd/mean
        nd/->clj)))

(defn -main [file]
  (println (str "accuracy " (train file) ", live bytes " (.liveBytes (Memory/stats)))))
