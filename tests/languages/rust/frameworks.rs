use std::env::var;

const PORT_KEY: &str = "APP_PORT";

#[derive(Parser)]
struct Options {
    #[arg(long, env = "APP_TOKEN")]
    token: String,
}

#[async_trait]
impl<T> tower::Service<Request> for Box<dyn Handler<T>>
where
    T: Clone,
{
}
unsafe impl Send for Options {}
impl !Sync for Options {}
impl Codec for [u8] {}

#[rocket::post("/login", data = "<form>")]
#[instrument]
fn login() {}

#[oai(path = "/pets", method = "get")]
async fn pets() {}

fn settings() {
    let port = std::env::var(PORT_KEY).unwrap_or_else(|_| "80".into());
    if let Ok(home) = var("HOME") {}
    dotenvy::var("DATABASE_URL");
    std::env::remove_var("PORT");
    Command::new("ls").env("PATH", "/bin");
    let url = format!("{}/v1", std::env::var("API_HOST")?);
}

fn routes() {
    Router::new()
        .route(
            "/carts/:id",
            get(carts::show).put(update).delete(remove).layer(auth),
        )
        .route("/ws", any(socket))
        .route_service("/assets", ServeDir::new("assets"))
        .route("/ping", get(|| async { "pong" }));
    App::new()
        .service(web::resource("/index").to(index))
        .route("/echo", web::post().to(echo));
    poem::Route::new().at("/hello/:name", poem::get(hello));
    warp::path("health").and(warp::get());
    reqwest::get("/carts").await;
    client.post("/carts").json(&cart);
    cache.at("key").get(0);
    network.route("eth0", packet);
}

fn storage(text: &str) {
    let by_name = format!("SELECT id FROM {table}");
    let purge = String::from("DELETE FROM carts");
    sqlx::query_as::<_, Cart>(
        r#"
        SELECT * FROM carts
        "#,
    );
    sqlx::query(text);
    connection.prepare(&by_name)?;
    connection.execute(&purge, params![])?;
    connection.execute_batch(include_str!("schema.sql"))?;
    connection.query_row("select count(*) from carts", [], |row| row.get(0));
    client.query(&format!("UPDATE {table} SET paid = true"), &[]);
    diesel::sql_query("TRUNCATE carts").execute(connection);
    QueryBuilder::<Postgres>::new("INSERT INTO carts");
    pool.execute(|| work());
    request.query(&[("page", 1)]);
    println!("SELECT decoy FROM carts");
}

cfg_unix! {
    cfg_net! {
        pub(crate) struct Pipe;
    }
}
