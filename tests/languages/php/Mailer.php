<p>decoy</p>
<?php
namespace decoy\Mail;

use App\Storage\Store as Depot;
use App\Time\{Clock, Zone as Region};

/** decoy: getenv('NO') */
#[Route('/mail')]
class Mailer extends \App\Transport implements Sender, Countable
{
    use Retries;

    const COUNT = 'SELECT count(*) FROM outbox';
    private ?Clock $clock;

    public function __construct(private Depot $depot) {}

    #[Route('/budget', name: 'decoy', methods: ['POST', 'PUT'])]
    public function deliver(Message $message): void
    {
        $envelope = new Envelope(decoy: getenv('SMTP_HOST'));
        $this->connect("decoy {$message->subject()}", $_ENV['SMTP_PORT'], env('SMTP_USER'));
        $_ENV['WRITTEN'] = $_SERVER['REQUEST_URI'];
        $sql = <<<SQL
            DELETE FROM outbox
            SQL;
        $this->pdo->prepare($sql);
        $this->pdo->query(self::COUNT);
        mysqli_query($link, "UPDATE outbox SET sent = 1");
        DB::select('select * from outbox');
        $request->query('page');
        $client->get('/decoy', ['timeout' => 1]);
    }

    #[Route(path: '/any')]
    public function testDelivers() {}
}

interface Sender extends Service { public function send(); }
trait Retries {}
enum State: string implements Labelled { case Open = 'decoy'; }
define('LIMIT', 3);

function routes($app)
{
    Route::post('/mail', [Mailer::class, 'deliver']);
    Route::prefix('admin')->middleware('auth')->group(function () {
        Route::match(['get', 'post'], '/users', 'Users@index');
    });
    Route::middleware('auth')->get('/me', fn () => new class implements Sender {});
    $app->group('/api', function ($group) {
        $group->delete('/users/{id}', Purge::class);
    });
    $cache->get('/decoy', fn () => 1);
    Http::get('/decoy', $query);
}

/** @Route("/legacy") */
class Legacy
{
    /** @Route("/list", name="list", methods={"GET"}) */
    public function index() {}
}

#[Route('/ping', methods: ['HEAD'])]
class Ping { public function __invoke() {} }
