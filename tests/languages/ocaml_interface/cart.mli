type item

(** The decoy total. *)
val total : item list -> int
val limit : int
