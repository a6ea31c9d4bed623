! A decoy comment.
module shapes
  use geometry, only: area, span => width
  use constants
  implicit none
  integer, parameter :: limit = 4
  real :: scale
  type, extends(shape) :: circle
    real :: radius
  contains
    procedure :: grow => grow_circle
  end type circle
  type point
    real :: x
  end type
  interface describe
    module procedure describe_circle
  end interface
contains
  subroutine grow_circle(self, by)
    class(circle), intent(inout) :: self
    real :: by, steps(3)
    call self%check(decoy=by)
    CALL report('decoy')
  end subroutine grow_circle

  pure real function twice(value)
    twice = area(value) * 2
  end function twice
end module shapes

program main
  call get_environment_variable("HOME", home)
end program main
