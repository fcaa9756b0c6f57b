(ns tenure.bench
  "Times what the Clojure layer adds to Java's calls, for `./dev bench-clojure`.")

(defn- nanos
  "Returns the tenth percentile of one call of each function, which take turns."
  [& fs]
  (let [sample (fn [f]
                 (let [start (System/nanoTime)]
                   (dotimes [_ 2000] (f))
                   (/ (- (System/nanoTime) start) 2000.0)))
        rounds (drop 50 (repeatedly 150 #(mapv sample fs)))]
    (apply map (fn [& times] (nth (sort times) 10)) rounds)))

(defn- report [label [clojure java]]
  (println (cond-> (format "%-52s %9.0f ns" label clojure)
             java (str (format ", %.2f times Java's %.0f ns" (/ (double clojure) (double java)) java)))))

(let [start (System/nanoTime)]
  (require '[tenure.array :as nd])
  (println (format "%-52s %9.0f ms" "(require 'tenure.array)" (/ (- (System/nanoTime) start) 1e6))))

(require '[tenure.core :refer [using using-loop]]
         '[tenure.graph :as graph]
         '[tenure.tree :as tree])

(import '(dev.tenure.graph ArrayFunction Transforms))

(defn -main []
  (using
    (let [x (nd/ones 16)
          model {:layers (vec (repeatedly 10 #(array-map :w (nd/ones [4 4]) :b (nd/ones 4))))}
          arrays (tree/leaves model)
          in-java (fn [f] (Transforms/compile (reify ArrayFunction (apply [_ inputs] (f inputs)))))
          words (zipmap (map str (range 50000)) (range))]
      (report "adding 16 numbers, in a scope"
              (nanos #(using (nd/+ x x) nil) #(using (.add x x) nil)))
      (doseq [[label f flat] [["to one" #(reduce nd/+ (tree/leaves %)) #(vector (reduce nd/+ %))]
                              ["to 20" #(tree/map nd/negative %) #(mapv nd/negative %)]]
              :let [compiled (graph/compile f)
                    ^ArrayFunction java (in-java flat)]]
        (report (str "a compiled call from a tree of 20 arrays " label)
                (nanos #(using (compiled model) nil) #(using (.apply java arrays) nil))))
      (report "returning the same map of 50,000 words again" (nanos #(using words)))
      (report "a turn of using-loop that adds 16 numbers"
              (map #(/ (double %) 20)
                   (nanos #(using (using-loop [y x turn 0] (when (< turn 20) (recur (nd/+ y x) (inc turn))))))))
      nil)))
