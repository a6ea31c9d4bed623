package decoy.shop

import shop.storage.{Store => Depot, Clock}
import shop.prices._
import shop.Money

/** decoy: sys.env("NO") */
trait Ledger[A] {
  type Entry = A
  def post(amount: Money): Unit
}

case class Bank(depot: Depot) extends Base[Money](1) with Ledger[Money] {
  val limit = sys.env.getOrElse("LIMIT", "decoy")

  override def post(amount: Money): Unit = {
    val clock = new Clock(decoy = 1)
    println(s"decoy ${clock.now()}")
    depot.load[Money](amount) map round
    sql"SELECT id FROM entries".query
  }
}

object Bank {
  @main def start() = new Ledger[Int] { def post(amount: Money) = () }
}

enum State {
  case Open
  case Closed(reason: String)
}
