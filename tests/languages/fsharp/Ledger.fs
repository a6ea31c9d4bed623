namespace Shop

open System.IO

type Entry = { Amount: int }

type State =
    | Open
    | Closed of int

type ILedger =
    abstract member Post: int -> int

/// decoy
type Bank(limit: int) =
    inherit Base(limit)
    member this.Close(reason) = this.Audit(reason)
    override _.ToString() = "decoy"
    interface ILedger with
        member _.Post amount = amount

exception Overdrawn of string

module Totals =
    let limit = 3
    (* decoy *)
    let rec total (entries: Entry list) =
        let first = List.head entries
        first |> round
    and round entry = $"decoy {total entry}"

    [<EntryPoint>]
    let main arguments =
        System.Environment.GetEnvironmentVariable("REGION")
