package decoy

import (
	"os"
	router "github.com/go-chi/chi/v5"
	. "math"
)

const listUsers, limit = 1, 2
const selectAll = `SELECT * FROM users`

var _ Store = (*Server)(nil)

type ID int
type Store interface {
	io.Closer
	Purge(id ID) error
}

// decoy
type Server struct {
	*base.Logger
	db, decoy *sql.DB `json:"decoy"`
}

func (s *Server) String() string { return os.Getenv("NAME") }

func (c Cache[K]) Purge(ctx context.Context) {
	server := &Server{decoy: nil}
	os.Setenv("WRITTEN", "decoy")
	server.db.QueryContext(ctx, selectAll)
	server.db.Exec(fmt.Sprintf("DELETE FROM %s", table))
	request.URL.Query("decoy")
	Map[int](map[ID]int{limit: 1})
}

func main() {
	http.HandleFunc("GET /health", health)
	mux.HandleFunc("/books", books).Methods("POST", http.MethodPut)
	v1 := engine.Group("/v1")
	users := v1.Group("/users")
	users.GET("/:id", auth, s.show)
	r.Route("/admin", func(r router.Router) {
		r.Delete("/cache", func(w Writer) {})
	})
	r.Method("PATCH", "/one", one)
	http.Post("/decoy", kind, body)
	client.Get("/decoy", options)
	r.Header.Get("decoy")
}

func TestMain(m *testing.M) {}
