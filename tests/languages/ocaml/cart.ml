open Printf
module L = List

type state = Open | Paid of int
type item = { price : int }
type id = int
exception Empty of string

(* The decoy limit. *)
let limit = 10

let rec total ?(start = 0) ~tax items =
  let add sum item = sum + item.price in
  let label = describe ~decoy:"decoy" 'd' {|decoy|} in
  List.fold_left add start items |> round
and round = function n -> n

let home = fun () -> Sys.getenv "CART_HOME"
let ( +$ ) a b = a + b
external hash : item -> int = "decoy"

module type Store = sig
  val save : item -> unit
end

module Disk : Store = struct
  let save item = print_int @@ hash item
end

class counter = object (self)
  inherit base
  method bump step = self#log step
end
