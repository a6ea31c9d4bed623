package shop

import shop.storage.Store as Depot
import shop.Clock

// decoy: System.getenv("NO")
class Deploy extends Task implements Runnable, Closeable {
    static final LIMIT = 3

    Deploy(int retries) {
    }

    @Override
    void run() {
        def depot = new Depot()
        if (depot.ready(decoy: 1)) {
            println "decoy ${label()}"
        }
        retry(3) {
            upload 'decoy'
        }
    }

    static void main(String[] arguments) {
        System.getenv("REGION")
    }
}

interface Step {
    void apply()
}

trait Named {
}

enum State {
    OPEN
}

def upload(target) {
    return target
}

task bundle {
    doLast { upload('decoy') }
}

@Timeout(5)
class DeploySpec extends Specification {
    def "uploads once"() {
        upload(1)
    }
}
