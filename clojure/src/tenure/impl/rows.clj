(ns tenure.impl.rows
  "An array as a collection of its rows."
  {:no-doc true}
  (:require
   [clojure.core.protocols :as protocols]
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check])
  (:import
   (clojure.lang IReduce Indexed SeqIterator Seqable Sequential)
   (dev.tenure Index NDArray ResourceHolder ShapeException)))

(defn- row [^NDArray x ^long i]
  (.get x ^Index/1 (into-array Index [(Index/at i)])))

(defn- rows-from
  "It is not chunked, so that it makes only the rows that are asked for."
  [x ^long i ^long n]
  (lazy-seq (when (< i n) (cons (row x i) (rows-from x (inc i) n)))))

;; It is no java.util.Collection, or a scope would make every row to see what it holds.
(deftype Rows [x ^long n]
  Sequential
  Indexed
  (count [_] (Math/toIntExact n))
  (nth [_ i] (row x (java.util.Objects/checkIndex (long i) n)))
  (nth [_ i not-found] (if (and (<= 0 i) (< i n)) (row x i) not-found))
  Seqable
  (seq [_] (seq (rows-from x 0 n)))
  Iterable
  (iterator [this] (SeqIterator. this))
  IReduce
  (reduce [_ f] (reduce f (rows-from x 0 n)))
  (reduce [_ f init] (reduce f init (rows-from x 0 n)))
  ResourceHolder
  (resources [_] [x]))

(defmethod print-method Rows [rows out]
  (print-method (sequence rows) out))

(defn of [op x]
  (let [x (argument/existing-array op x)]
    (when (zero? (.rank x))
      (throw (check/detailed (ShapeException. (str op ": an array of rank 0 has no rows. Read it with ->clj."))
                             {:operation op :shapes [[]]})))
    (Rows. x (.dim x 0))))

(extend NDArray
  protocols/CollReduce
  {:coll-reduce (fn
                  ([x f] (reduce f (of "reduce" x)))
                  ([x f init] (reduce f init (of "reduce" x))))})
