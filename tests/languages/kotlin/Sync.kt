package decoy.shop

import shop.store.Store as Depot
import shop.prices.*
import shop.Clock

const val COUNT = "SELECT count(*) FROM jobs"
typealias Jobs = List<Job>

interface Source {
    fun pull()
}

/** decoy: System.getenv("NO") */
@RestController
@RequestMapping("/sync")
class Sync(private val depot: Depot) : Base(), Source, Comparable<Job> {
    val clock = Clock()

    override fun pull() {
        val job = Job(decoy = System.getenv("REGION"))
        println("decoy ${job.label()} $clock")
        System.getenv()["ZONE"]
        jdbc.query(COUNT) { row -> row }
        exec("""DELETE FROM jobs""".trimIndent())
        executor.execute(job)
    }

    @GetMapping("/{id}")
    fun find(id: Long) = depot.find(id)

    @RequestMapping(value = ["/budget"], method = [RequestMethod.POST])
    fun change() {
    }

    companion object {
        fun create() = object : Source {
            override fun pull() = Unit
        }
    }
}

enum class State { OPEN }

object Registry : Source by Remote

@Dao
interface JobDao {
    @Query("SELECT * FROM jobs")
    fun all(): Jobs

    @GET("decoy")
    fun remote(@Query("page") page: Int)

    @Delete
    fun remove(job: Job)
}

fun String.trimSlashes() = trim('/')

fun Application.module() {
    routing {
        get("/health") { call.respond("decoy") }
        route("/users") {
            post {
                create()
            }
            delete("{id}") { purge() }
        }
    }
    app.get("/javalin") { it.result("decoy") }
    client.get("/decoy") { header("a", "b") }
    headers.get("/decoy")
}

fun main() {
    buildJson { put("decoy") { nested() } }
    mvc.get("/decoy") { accept() }
}

@RestController
@RequestMapping("/status")
class Status {
    @GetMapping("/up")
    fun up() = 1
}

@Configuration
@Import(Status::class)
open class Wiring {
    @Bean
    open fun status() = Status()
}

@FeignClient("billing")
interface Billing {
    @GetMapping("/decoy")
    fun invoices()
}
