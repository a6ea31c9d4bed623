{{-- decoy --}}decoy@decoy.test
@if (allowed($user))
  <b>{{ $user->name("decoy") }} decoy</b>
@endif
