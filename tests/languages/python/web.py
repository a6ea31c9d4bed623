router = APIRouter(prefix="/carts")


@router.get("")
@cache.get("decoy")
def index(): ...


@mock.patch("os.decoy")
@app.route("/pay", methods=["POST", "PUT"])
def pay():
    return requests.get("/decoy", params), headers.get("decoy"), client.post("/decoy", body)


@route("/bottle")
def bottle(): ...


class Users(ViewSet):
    @action(detail=True, methods=["post"])
    def lock(self): ...


urlpatterns = [
    path("orders/<int:pk>/", views.order, name="decoy"),
    path("api/", include("decoy.urls")),
    os.path.join("decoy", name),
    Mount("/v1", routes=[Route("/ping", ping, methods=["HEAD"])]),
    Route("/home", endpoint=home),
    web.post("/aio", handle),
    (r"/tornado", MainHandler),
]
app.router.add_get("/added", handle)
app.router.add_route("PUT", "/put", handle)
app.add_route(handle, "/sanic")
app.add_url_rule("/rule", "decoy", view_func=handle)
api_router.register(r"users", Users)
