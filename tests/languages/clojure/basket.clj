(ns shop.basket
  (:require [shop.store :as store :refer [load-cart]]))

(def limit 3)

(defprotocol Priced
  (price [item]))

(defrecord Item [cents]
  Priced
  (price [item] cents))

; decoy: (System/getenv "NO")
(defn- tally
  "decoy"
  [items]
  #_(decoy items)
  (let [total (reduce + (map price items))]
    (store/save! {:decoy total})))

(defmulti render :kind)
(defmethod render :item [item] (tally [item]))
(defmacro unless [test body] body)

(deftest tallies
  (tally []))

(defn -main []
  (System/getenv "REGION"))
