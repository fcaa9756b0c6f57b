(ns tenure.memory
  "Shows and bounds native memory, finds leaks, and sets up workspaces. Require it
  `:as memory`.

  Sizes are in bytes. A device is `:cpu`, which is the default, or like `[:cuda 0]`."
  (:require
   [tenure.core :as core]
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check]
   [tenure.impl.device :as device]
   [tenure.impl.files :as files])
  (:import
   (dev.tenure Action)
   (dev.tenure.memory DebugMode Memory Spill Workspace WorkspaceConfig WorkspaceConfig$Builder WorkspaceManager)))

;;; Counters and limits

(defn stats
  "Returns a device's counters, in a map.

  `:live-resources` counts all that is open, on all devices. `:live-bytes` are the
  elements of open arrays, and `:peak-bytes` the most that they have been.
  `:cached-bytes` are kept for reuse, and `:scratch-bytes` are working memory.
  `:reserved-bytes` are all that is held from the system, which with
  `:bookkeeping-bytes` may not pass `:limit`. `:system-allocations` counts the blocks
  that have been taken from the system."
  ([]
   (stats :cpu))
  ([device]
   (let [counters (Memory/stats (device/coerce "stats" device))]
     {:live-resources (.liveResources counters)
      :live-bytes (.liveBytes counters)
      :peak-bytes (.peakBytes counters)
      :cached-bytes (.cachedBytes counters)
      :scratch-bytes (.scratchBytes counters)
      :reserved-bytes (.reservedBytes counters)
      :bookkeeping-bytes (.bookkeepingBytes counters)
      :limit (.limit counters)
      :system-allocations (.systemAllocations counters)})))

(defn reset-peak!
  "Lowers `:peak-bytes` to the bytes now live, on every device."
  []
  (Memory/resetPeak))

(defn set-limit!
  "Bounds a device's memory. A call that would pass the limit throws
  `dev.tenure.OutOfNativeMemoryException`. Lowering it closes nothing."
  ([bytes]
   (set-limit! :cpu bytes))
  ([device bytes]
   (Memory/setLimit (device/coerce "set-limit!" device) (argument/->long "set-limit!" bytes))))

(defn set-cache-limit!
  "Bounds a device's `:cached-bytes`, and empties its cache."
  ([bytes]
   (set-cache-limit! :cpu bytes))
  ([device bytes]
   (Memory/setCacheLimit (device/coerce "set-cache-limit!" device)
                         (argument/->long "set-cache-limit!" bytes))))

(defn trim!
  "Gives back every device's cache, and the workspaces of threads that have ended."
  []
  (Memory/trim))

(defn register-mxbean!
  "Shows the counters through JMX, unless that has been done."
  []
  (Memory/registerMXBean))

;;; Leaks

(defn set-tracing!
  "Sets whether new resources record where they are made and closed, for [[report]]
  and for error messages. It costs some microseconds for each."
  [on?]
  (Memory/setTracing (boolean (argument/->flag "set-tracing!" on?))))

(defn report
  "Describes the counters and the live resources, largest first, as text to print."
  ^String []
  (Memory/report))

(defmacro assert-no-leaks
  "Evaluates `body` with tracing on, and returns its value. Throws an AssertionError
  that says where they were made, if resources that any thread made meanwhile are
  still open or were left to the collector."
  [& body]
  `(let [value# (volatile! nil)]
     (Memory/assertNoLeaks (reify Action (~'run [_#] (vreset! value# (do ~@body)))))
     @value#))

;;; Workspaces

(defn- one-of [op choices k]
  (or (choices k) (check/expected op (str "one of " (pr-str (keys choices))) k)))

(def ^:private spills
  {:regrow Spill/REGROW :outside Spill/OUTSIDE :fail Spill/FAIL})

(defn- configure [op ^WorkspaceConfig$Builder builder k value]
  (case k
    :initial-size (.initialSize builder (argument/->long op value))
    :min-size (.minSize builder (argument/->long op value))
    :max-size (.maxSize builder (argument/->long op value))
    :overallocation (.overallocation builder (argument/->double op value))
    :learning-cycles (.learningCycles builder (int (argument/->int op value)))
    :spill (.spill builder (one-of op spills value))
    :shrink-after (.shrinkAfter builder (int (argument/->int op value)))
    :ring (.ring builder (int (argument/->int op value)))
    :mapped-in (.mappedIn builder (files/->path op value))
    :device (.device builder (device/coerce op value))))

(defn- ->config ^WorkspaceConfig [op settings]
  (check/options op
                 [:initial-size :min-size :max-size :overallocation :learning-cycles :spill
                  :shrink-after :ring :mapped-in :device]
                 settings)
  (.build ^WorkspaceConfig$Builder (reduce-kv #(if (nil? %3) %1 (configure op %1 %2 %3))
                                              (WorkspaceConfig/builder)
                                              settings)))

(defn workspace
  "As `tenure.core/workspace`, but makes the calling thread's workspace of this name
  with these settings. It throws if there is one with others.

  Options: `:initial-size`, `:min-size`, `:max-size`, `:overallocation` (default 0.25),
  `:learning-cycles`, `:spill` (by default it regrows, or else is :outside or :fail),
  `:shrink-after` (default 32), `:ring`, `:mapped-in`, `:device`."
  ^Workspace [id settings]
  (WorkspaceManager/forCurrentThread (check/->name "workspace" id) (->config "workspace" settings)))

(defn create-workspace
  "Makes a workspace that any thread may enter, one at a time, with the settings of
  [[workspace]]. The caller closes it."
  (^Workspace [settings]
   (WorkspaceManager/create (->config "create-workspace" settings)))
  (^Workspace [id settings]
   (WorkspaceManager/create (->config "create-workspace" settings) (check/->name "create-workspace" id))))

(defn set-workspace-defaults!
  "Sets the settings of the workspaces that are made from a name alone, from now on."
  [settings]
  (WorkspaceManager/setDefaultConfig (->config "set-workspace-defaults!" settings)))

(defn workspace-stats
  "Describes whatever `tenure.core/workspace` takes, in a map of `:id`, `:device`,
  `:capacity`, `:current-bytes`, `:spilled-bytes` and `:cycles`. `:last-bytes` and
  `:peak-bytes` are what the last cycle and the largest one needed."
  [id]
  (let [arena (core/workspace id)
        counters (.stats arena)]
    {:id (.id arena)
     :device (device/->data (.device arena))
     :capacity (.capacity counters)
     :current-bytes (.currentBytes counters)
     :last-bytes (.lastBytes counters)
     :peak-bytes (.peakBytes counters)
     :spilled-bytes (.spilledBytes counters)
     :cycles (.cycles counters)}))

(defn workspaces
  "Returns the calling thread's own workspaces, oldest first."
  []
  (vec (WorkspaceManager/list)))

(defn destroy-workspace!
  "Closes the calling thread's workspace of this name, and returns whether there was one."
  [id]
  (WorkspaceManager/destroy (check/->name "destroy-workspace!" id)))

(defn destroy-workspaces!
  "Closes all of the calling thread's own workspaces."
  []
  (WorkspaceManager/destroyAll))

(def ^:private debug-modes
  {:disabled DebugMode/DISABLED
   :spill-everything DebugMode/SPILL_EVERYTHING
   :bypass-everything DebugMode/BYPASS_EVERYTHING})

(defn set-debug-mode!
  "Takes all workspaces' arenas out of the picture with `:spill-everything` or
  `:bypass-everything`, or lets them work again with `:disabled`."
  [mode]
  (WorkspaceManager/setDebugMode (one-of "set-debug-mode!" debug-modes mode)))

(defn debug-mode
  "Returns what [[set-debug-mode!]] last set."
  []
  (some (fn [[k mode]] (when (= mode (WorkspaceManager/debugMode)) k)) debug-modes))
