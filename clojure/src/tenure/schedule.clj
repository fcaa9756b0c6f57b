(ns tenure.schedule
  "Schedules of the learning rate, for `tenure.train`. Require it `:as schedule`.

  A schedule is any function from the number of steps taken to a factor of the rate."
  (:require
   [tenure.impl.argument :refer [->double ->long]]
   [tenure.impl.check :as check])
  (:import
   (dev.tenure.train Schedule)))

(defn- function [^Schedule schedule]
  (fn [steps] (.factor schedule (->long "schedule" steps))))

(defn ^:no-doc ->schedule
  "Returns a function as Java's `Schedule`."
  ^Schedule [op f]
  (check/function op f)
  (reify Schedule
    (factor [_ steps] (->double "schedule" (f steps)))))

(defn linear
  "Goes in a line from one factor to another in so many `steps`, and then stays there."
  [steps from to]
  (function (Schedule/linear (->long "linear" steps) (->double "linear" from) (->double "linear" to))))

(defn cosine
  "Falls from 1 to `least` along half a cosine in so many `steps`, and then stays there."
  [steps least]
  (function (Schedule/cosine (->long "cosine" steps) (->double "cosine" least))))

(defn exponential
  "Multiplies by `ratio` each time that so many more `steps` have been taken."
  [steps ratio]
  (function (Schedule/exponential (->long "exponential" steps) (->double "exponential" ratio))))

(defn milestones
  "Multiplies by `ratio` at each of the numbers in `steps`."
  [ratio steps]
  (function (Schedule/milestones (->double "milestones" ratio) (long-array (map #(->long "milestones" %) steps)))))

(defn inverse-sqrt
  "Rises in a line to 1 over `warmup` steps, and then falls as 1 over the root of the step."
  [warmup]
  (function (Schedule/inverseSqrt (->long "inverse-sqrt" warmup))))

(defn one-cycle
  "Rises from 1/25 to 1 in the first 30% of so many `steps`, and then falls to 1/250,000."
  [steps]
  (function (Schedule/oneCycle (->long "one-cycle" steps))))

(defn then
  "Follows `schedule` for so many `steps`, and then `later` from its own beginning."
  [schedule steps later]
  (function (.then (->schedule "then" schedule) (->long "then" steps) (->schedule "then" later))))

(defn after-warmup
  "Rises in a line from near 0 for so many `steps`, and then begins `schedule`."
  [schedule steps]
  (function (.afterWarmup (->schedule "after-warmup" schedule) (->long "after-warmup" steps))))

(defn restarting
  "Begins `schedule` again each time that so many `steps` have been taken."
  [schedule steps]
  (function (.restarting (->schedule "restarting" schedule) (->long "restarting" steps))))
