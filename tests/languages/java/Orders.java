package decoy.shop;

import java.util.*;
import shop.store.Store;
import static shop.Prices.round;

/** decoy: System.getenv("NO") */
@RestController
@RequestMapping("/orders")
public class Orders extends web.Base<Order> implements Comparable<Order>, Closeable {
    private static final String COUNT = "SELECT count(*) FROM orders";
    private final Store store;

    Orders(Store store) { this.store = store; }

    @GetMapping
    List<Order> all() { return jdbc.query(COUNT, this::read); }

    @PostMapping(path = "/{id}", produces = "text/decoy")
    Order create(String sql) throws Exception {
        var order = new Order(System.getenv("REGION"));
        System.getenv().getOrDefault("ZONE", "decoy");
        builder.environment().put("WRITTEN", "1");
        String text = "UPDATE orders " + "SET paid = 1";
        jdbc.update(text);
        connection.prepareStatement(sql);
        pool.execute(task);
        log.info("SELECT decoy FROM logs");
        return order;
    }

    @RequestMapping(method = {RequestMethod.PUT, RequestMethod.PATCH}, value = {"/budget"})
    void change() {}

    @Override
    public void close() {
        new Runnable() { public void run() {} };
    }
}

class Server {
    public static void main(String[] arguments) {
        app.get("/javalin", context -> context.result("decoy"));
        app.post("/named", handler);
        get("/spark", (request, response) -> "decoy");
        path("/users", () -> {
            delete(UserController::purge);
        });
        router.put("/vertx").handler(this::read);
        route(GET("/functional"), handler::find);
        cache.get("/decoy", key -> key);
        pages.put("/decoy", page);
        mvc.perform(get("/decoy", id));
    }
}

@Path("/items")
class Items {
    @GET
    @Path("{id}")
    Item find() { return null; }

    @Post("/micronaut")
    void add() {}

    @Test
    void findsNothing() {}
}

interface Queries extends Repository<Order, Long> {
    @Query(value = "SELECT * FROM orders", nativeQuery = true)
    List<Order> recent();

    @Delete("DELETE FROM orders")
    void clear();

    @Select("""
        SELECT id
        FROM carts""")
    long carts();

    @GET("/decoy")
    Call<Order> remote(@Query("page") int page);
}

@FeignClient("billing")
interface Billing {
    @GetMapping("/decoy")
    void invoices();
}

record Order(String region) {}
enum State { OPEN }
@interface Audited { String value(); }
