module Shapes
using LinearAlgebra
using Statistics: mean, std as spread
import JSON as J
include("units.jl")

const TOLERANCE = 1e-6
abstract type Shape end
abstract type Round <: Shape end
@enum Color red green
primitive type Byte 8 end

"A decoy() circle."
struct Circle{T} <: Round
    radius::T
end
mutable struct Box end
struct Pair2{T} end

# The decoy area.
function area(circle::Circle, scale = 1; unit)
    label = "decoy $(describe(circle)) $unit"
    return Units.convert(square.(circle.radius); decoy = 'd')
end
function grow!(shape::T)::T where {T}
    @check get(ENV, "SHAPE_MODE", "") == ENV["HOME"]
end
function Base.show(io, box::Box) end
function perimeter end
square(x) = x * x
half(x::T) where T = x / 2
macro check(test) test end
#= decoy =#
end
