"""Many runs: their index, replicas and sweeps."""
