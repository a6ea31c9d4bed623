import type { Cents } from "./money";
import legacy = require("legacy");

export interface Ledger extends Source<Entry>, audit.Log {
  decoy: Cents;
  post(cents: Cents): void;
  close: () => void;
}
export type Key = `decoy-${Cents}`;
enum Mode { Fast, Slow = 2 }
namespace Tax { export const RATE = 1; }
declare function charge(cents: number): void;

@Controller("refunds")
export abstract class Refunds extends Map<string, Ledger> implements Ledger {
  @Inject() store: Store;
  abstract audit(): void;
  constructor(private readonly bank: Bank, clock?: Clock) {
    this.clock = clock;
  }
  @Get(":id") find() { return cache.get("/decoy"); }
  @Post()
  async create() {
    const entry: Entry = await load<Entry>(import.meta.env.MODE);
    await prisma.$queryRaw`SELECT id FROM refunds`;
    await prisma.$queryRaw<Row>`SELECT 1`;
  }
  override clear() { this.store.flush!(); }
}

export async function GET(request: Request) {}
export function plugin(instance: FastifyInstance) {
  instance.delete("/items/:id", { schema }, remove);
}
export type * from "./types";
export = Refunds;
