require "billing/ledger"

module Billing
  # decoy: ENV["NO"]
  class Account < ActiveRecord::Base
    include Comparable
    COUNT = "SELECT count(*) FROM accounts"
    Entry = Struct.new(:amount)
    attr_reader :owner
    scope :active, -> { where(decoy: true) }

    def initialize(owner, limit: 1)
      @ledger = Ledger.new(ENV["REGION"])
      ENV["WRITTEN"] = "decoy #{owner.label}"
    end

    def self.open
      ledger = Ledger.new
      ledger.settle!(ENV.fetch("CURRENCY", "EUR"))
      connection.select_value(COUNT)
      connection.execute(<<~SQL.squish)
        DELETE FROM decoy
      SQL
      find_by_sql(["SELECT * FROM accounts WHERE id = ?", 1])
      DB["SELECT 1"]
      job.execute("select a decoy")
    end

    def settle!
      audit
    end
    alias close! settle!
  end

  def round; end
end

class Billing::Error < StandardError; end

def test_opens
  get "/decoy"
  expect(list).to include(Account)
  post "/decoy", params: { name: "decoy" }
  client.get("/decoy") { |request| request }
end
