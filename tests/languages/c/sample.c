#include <stdlib.h>
#include "buffer.h"
#define LIMIT 8 /* decoy */
#define GROW(n) reserve((n) * 2, "decoy")
#define FIND_USER "SELECT id FROM users"

/* A decoy comment. */
typedef struct { int size; } buffer_t, *buffer_ref;
typedef struct node node_t;
typedef int (*compare_fn)(const void *item, int);
struct node { struct node *next; buffer_t buffer; };
enum color { RED, GREEN = 2 };
union value { int whole; };
static const char *names[] = { "decoy" };
int counter = 0, total;
extern int decoy_elsewhere;
API_EXPORT int decoy(int count);
char *decoy_name(void);

static char **split_lines(const char *text, buffer_t *buffer) {
  struct node first = { .decoy = 0 };
  const char *remove = "DELETE FROM users";
  setenv("MODE", "decoy", 1);
  sqlite3_prepare_v2(db, "SELECT name "
                         "FROM users", -1, &statement, NULL);
  sqlite3_exec(db, remove, 0, 0, 0);
  PQexec(connection, FIND_USER);
  mysql_query(connection, text);
  SQLExecDirect(handle, (SQLCHAR *)"DROP TABLE users", SQL_NTS);
  printf("SELECT decoy FROM users");
  buffer->ops->flush(buffer);
  return getenv("BUFFER_DEBUG") ? 0 : malloc(GROW(8));
}

#ifdef _WIN32
static int WINAPI on_signal(int code) { return code; }
#endif
static void __init *early(void) { return 0; }
API_EXPORT buffer_t *buffer_new(void) { return 0; }
void (*handler_for(int code))(int) { return 0; }
static int __init __cold setup(void) { return 0; }
TEST_IMPL(opens) { list_for_each(item, items) { use(item); } }
SYSCALL_DEFINE1(close, int, fd) { return 0; }
int main(int argc, char **argv) { return 0; }

struct API_EXPORT request { int id; };
struct handle {
  int id;
  HANDLE_FIELDS
  HANDLE_PRIVATE_FIELDS
};
typedef BOOL (WINAPI *close_fn)(HANDLE);
#define HOME_FOLDER() getenv("HOME")

static void store(PGconn *connection) {
  char query[64];
  snprintf(query, sizeof query, "DELETE FROM %s", table);
  mysql_real_query(connection, query, strlen(query));
  PQprepare(connection, "by_id", "SELECT * FROM users WHERE id = $1", 1, NULL);
  PQexecPrepared(connection, "by_id", 1, values, NULL, NULL, 0);
  putenv("MODE=decoy");
}

/* Ends at #endif */
static STATUS_CODE
describe(void) {
  return puts("write #if decoy") + measure();
}
