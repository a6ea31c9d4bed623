-module(basket).
-behaviour(gen_server).
-export([total/1, init/1]).
-import(lists, [sum/1]).
-include("shop.hrl").
-define(LIMIT, 3).
-record(item, {price = 0}).
-type price() :: integer().
-callback priced(term()) -> price().

%% decoy: os:getenv("NO")
-spec total(list()) -> price().
total([]) -> 0;
total(Items) ->
    io:format("decoy", [?LIMIT, #item{price = 1}]),
    sum(lists:map(fun price/1, Items)).

price(_) -> os:getenv("REGION").

init(State) -> {ok, State}.
