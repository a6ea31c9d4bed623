#include <pqxx/pqxx>
using std::vector;
using namespace jobs;
namespace fs = std::filesystem;

namespace jobs::detail {
constexpr int kLimit = 4;
using Id = long;
enum class Mode { Fast, Slow };

// A decoy comment.
template <typename T>
class Pool final : public Base<Item>, private io::Closeable {
 public:
  Pool(int size) : size_(size) {}
  ~Pool() {}
  void decoy();
  virtual int size() const = 0;
  void run() override { this->drain<T>(); }
  T &front() { return items_.front(); }
  bool operator==(const Pool &other) const { return true; }
  operator bool() const { return true; }
  Pool(const Pool &) = delete;
  static constexpr int kSize = 2;
 private:
  Queue *queue_;
  std::unique_ptr<Store> store_;
};
template <> struct Hash<Id> : std::true_type {};
template <typename T> concept Sized = true;
class API_EXPORT Worker : public Task {
 public:
  void stop();
  int count() { return 0; }
};
class API_EXPORT Timer : public Task, public io::Stream<Item> {
  int count() { return 0; }
};
struct API_EXPORT Plain { int a; };
class API_EXPORT Last final : public ns::Task { };
}

void jobs::Worker::stop() {}
template <typename T> const T &Pool<T>::back() const { return last; }
Worker::~Worker() {}
Store *a::b::Worker::store() { return new Store(R"(decoy)"); }

int main() {
  Worker worker(1);
  auto store = std::make_unique<Store>();
  auto *timer = new Timer();
  for (const Job &job : jobs) worker.submit(job, [](int code) { ns::io::report(code); });
  std::getenv("HOME");
  qEnvironmentVariable("QT_SCALE");
  std::string sql = "UPDATE jobs SET done = 1";
  transaction.exec(sql.c_str());
  query.prepare(QStringLiteral("INSERT INTO jobs VALUES (?)"));
  QSqlQuery all("SELECT * FROM jobs");
  transaction.query<int>(R"sql(SELECT id FROM jobs)sql");
  dialog.exec("select a decoy");
}
TEST_F(PoolTest, Drains) { drain(); }
TEST_CASE("drains twice") { drain(); }
