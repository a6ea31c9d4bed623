load test_helper

setup() {
  make_fixture
}

# A decoy comment.
@test "uploads the decoy build" {
  run upload_build
  [ "$status" -eq 0 ]
}

@test 'retries' {
  run -1 retry
  if true; then
    assert_failure
  fi
}
