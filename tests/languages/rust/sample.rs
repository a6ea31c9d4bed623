//! A decoy in a doc comment.
use crate::store::{self, Shelf, load as fetch};
use std::env;
use super::prelude::*;
use serde_json as json;

const LIMIT: usize = 4;
static COUNT_ITEMS: &str = "SELECT count(*) FROM items";
type Id = u64;

/// Holds items.
#[derive(Debug, Clone)]
pub struct Store<T> {
    shelf: Shelf,
    items: Vec<T>,
}
enum Mode { Fast, Slow(u8) }
pub trait Codec: Send + fmt::Debug {
    type Output;
    fn name(&self) -> &str;
}
impl<T: Sync> super::Codec for Store<T> {
    type Output = Id;
    fn name(&self) -> &str { r#"decoy"# }
}
impl<T> From<Mode> for &Store<T> {}
impl<T> Store<T> {
    pub fn new(shelf: &mut Shelf, (a, b): (u8, u8)) -> Self {
        let cache = Cache::new();
        let Some(first) = fetch::<u8>() else { panic!("decoy {}", shelf.label(level())) };
        for item in shelf.iter().map(|each| each.0) {}
        Store { decoy: Shelf { size: 1 }, items: vec![] } /* decoy */
    }
}
macro_rules! trace { ($e:expr) => { log($e) } }
cfg_net! {
    /// Wrapped in a macro.
    pub fn connect() -> Socket { dial("decoy") }
    impl Drop for Socket {
        fn drop(&mut self) {}
    }
}
lazy_static! { static ref HOME: String = env::var("HOME").unwrap(); }

fn main() {
    let level = std::env::var_os("LOG_LEVEL");
    env::set_var("MODE", "decoy");
    println!("{} {:?}", env!("CARGO_PKG_NAME"), env::var("PORT"));
    option_env!("PROFILE");
    template.var("decoy");
    Router::new()
        .route("/items", get(list).post(create))
        .nest("/admin", Router::new().route("/stats", routing::delete(reset)));
    web::scope("/v1").route("/ping", web::get().to(ping)).service(web::resource("/users").route(web::put().to(save)));
    app.at("/orders").post(order);
    warp::path!("hello" / String).map(greet);
    client.get("/items").send();
    headers.get("content-type");
    sqlx::query_as!(Item, "SELECT id FROM items");
    sqlx::query(COUNT_ITEMS).fetch_one(&pool);
    connection
        .execute("DELETE FROM items", []);
    assert!(client.query_one("SELECT 1", &[]).is_ok());
    request.query("select a page");
}

#[get("/health")]
async fn health() {}
#[actix_web::route("/both", method = "GET", method = "POST")]
async fn both() {}
#[inline]
fn unused() {}

#[cfg(test)]
mod tests {
    #[tokio::test]
    #[should_panic]
    async fn opens() {}
}
