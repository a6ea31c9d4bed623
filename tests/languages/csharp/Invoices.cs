using System.Data;
using Depot = Shop.Storage.Store;

namespace Shop.Api;

/// <summary>decoy</summary>
[Route("api/invoices")]
public class Invoices(Depot depot) : Web.Controller, IComparable<Money>
{
    private const string Count = @"SELECT count(*) FROM invoices";
    private readonly Ledger _ledger;
    public decimal Total => Sum();

    #region decoy
    [HttpGet("{id}", Name = "decoy")]
    public decimal Sum()
    {
        var money = new Money(decoy: Environment.GetEnvironmentVariable("TAX_KEY"));
        Environment.SetEnvironmentVariable("WRITTEN", $"decoy {money.Round()}");
        connection.QuerySingle<decimal>(Count, new { decoy = 1 });
        context.Lines.FromSqlInterpolated($"SELECT * FROM lines WHERE id = {money}");
        using var command = new SqlCommand("DELETE FROM lines", connection);
        command.CommandText = "UPDATE lines SET paid = 1";
        command.ExecuteNonQuery();
        runner.Execute("select a decoy");
        return _ledger?.Balance() ?? 0;
    }
    #endregion

    [HttpPost]
    [Route("budget")]
    public void Change(Money money) { }

    [Route("any")]
    public override string ToString() => "decoy";

    [Fact]
    public void SumsNothing() { }

    public static Invoices operator +(Invoices left, Invoices right) => left;
}

public record Money(decimal Amount) : Value(Amount);
public interface ILedger : IDisposable { void Post(); }
public struct Line { }
public enum State : byte { Open }
public delegate void Paid();

static class Program
{
    static void Main()
    {
        app.MapGet("/health", () => "decoy");
        var api = app.MapGroup("/api").RequireAuthorization();
        var users = api.MapGroup("/users");
        users.MapPost("/{id}", Create);
        app.MapMethods("/both", new[] { "PUT", "PATCH" }, Create);
        client.GetAsync("/decoy");
        mapper.Map(source, target);
        void Create() { }
    }
}

[ApiController, Route("api/[controller]")]
class UsersController
{
    [HttpDelete("{id}")]
    public void Remove() { }

    [HttpGet("~/me")]
    public void Me() { }
}
