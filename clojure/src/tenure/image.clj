(ns tenure.image
  "Converts between arrays and `java.awt.image.BufferedImage`s.

  The array of an image has the shape `[height width]` if it is grey, and otherwise
  `[height width channels]`, in the order red, green, blue, alpha. Only this namespace
  needs the module `java.desktop`."
  (:require
   [tenure.impl.argument :as argument]
   [tenure.impl.check :as check])
  (:import
   (dev.tenure Images NDArray)
   (java.awt.image BufferedImage)))

(defn ->array
  "Copies `image` into an array of `:uint8`, or of `:uint16` if it is grey with 16 bits."
  ^NDArray [image]
  (Images/toArray (check/instance "->array" BufferedImage "a BufferedImage" image)))

(defn ->image
  "Copies `x`, which has 1 to 4 channels or no axis for them, into a new image. It is
  `:uint8`, `:bool`, `:uint16` for grey, or floats from 0 for black to 1 for white."
  ^BufferedImage [x]
  (Images/toImage (argument/->array "->image" x)))
