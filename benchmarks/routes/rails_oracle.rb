# Evaluates an application's routes file with Action Pack's router, without booting the application.
require "action_controller"
require "json"

# Stands in for whatever else the file names.
class Anything
  def method_missing(*) = self
  def respond_to_missing?(name, *) = !name.start_with?("to_") && name != :routes
  def call(*) = nil
  def each = nil
  def to_ary = []
  def to_str = "anything"
end

ROUTES = ActionDispatch::Routing::RouteSet.new

# What a gem adds to the router, such as `use_doorkeeper`, declares nothing here.
class ActionDispatch::Routing::Mapper
  def method_missing(name, *) = warn("left out: #{name}")
end

module Rails
  def self.application = Class.new(Anything) { def routes = ROUTES }.new
  def self.env = ActiveSupport::StringInquirer.new("development")
  class Railtie; end
end

def Object.const_missing(name)
  Class.new do
    def self.const_missing(_) = self
    def self.method_missing(*) = Anything.new
    def self.name = "Anything#{object_id}"
    def self.to_ary = ["anything"]
    def self.call(*) = nil
    def self.matches?(*) = true
    def initialize(*) = nil
    def matches?(*) = true
  end
end

load "config/routes.rb"
rows = ROUTES.routes.flat_map do |route|
  verbs = route.verb.empty? ? ["ANY"] : route.verb.split("|")
  handler = route.defaults.values_at(:controller, :action)
  verbs.map { |verb| [verb, route.path.spec.to_s.delete_suffix("(.:format)"), handler.all? ? handler.join("#") : ""] }
end
puts JSON.generate(rows)
