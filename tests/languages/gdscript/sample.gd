@tool
class_name Player
extends Actor
## decoy

signal died(cause)
enum State { IDLE, RUNNING = 2 }
const MAX_HEALTH := 100
const Bullet = preload("res://weapons/bullet.gd")

@export var speed: float = 2.0
@onready var sprite := $Body/decoy
var items: Array[Item] = []
var health = MAX_HEALTH:
	set(value):
		health = clamp(value, 0, MAX_HEALTH)
var armor: int: set = set_armor, get = get_armor


class Slot extends Inventory.Cell:
	var count := 0

	func _init(first):
		count = first


func _ready() -> void:
	died.connect(_on_died)
	var bullet := Bullet.new()
	bullet.owner.launch(speed).finish()
	take_damage(1)


func take_damage(amount: int, source = null, scale: float = 1.0, loud := true) -> Hit:
	self.health -= amount # decoy
	for item: Item in items:
		item.wear("decoy", &"decoy")
	var enemy = source as Enemy
	var twice = func(x): return x * 2
	if health <= 0:
		await items[0].drop({"a": 1, b = 2}, [1] if loud else [])
	return super.take_damage(amount)


@rpc("any_peer")
func sync():
	call_deferred("respawn")


static func _on_died(cause):
	pass
