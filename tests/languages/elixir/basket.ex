defmodule Shop.Basket do
  @moduledoc "decoy: System.get_env(\"NO\")"
  use GenServer
  @behaviour Shop.Priced
  alias Shop.{Repo, Store}
  alias Shop.Ledger, as: Book
  import Shop.Money

  @count "SELECT count(*) FROM baskets"
  @type t :: map()
  @callback price(t) :: integer

  @doc "decoy"
  @spec checkout(list) :: integer
  def checkout([]), do: 0

  def checkout(items) when is_list(items) do
    region = System.get_env("REGION", "decoy #{zone()}")
    System.put_env("WRITTEN", region)
    Repo.query!(@count, [], decoy: true)
    Postgrex.query(pool, ~s(DELETE FROM baskets), [])
    Search.query("select a decoy")
    items |> tally |> Book.post(%Store{})
  end

  @impl true
  def total(state), do: state

  defp tally(items), do: length(items)
  defmacro zone, do: System.fetch_env!("ZONE")
end

defprotocol Shop.Sized do
  def size(value)
end

defimpl Shop.Sized, for: Shop.Basket do
  def size(_basket), do: 0
end

defmodule Shop.Router do
  scope "/api", Shop do
    get "/baskets", BasketController, :index
    live "/live", BasketLive

    resources "/users", UserController do
      post "/lock", UserController, :lock
    end
  end

  get "/health" do
    Map.get(conn, "/decoy")
  end

  forward "/admin", to: Shop.Admin

  test "lists baskets" do
    get(conn, "/decoy")
    get("/decoy", query: [])
  end
end
