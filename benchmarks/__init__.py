"""Side-by-side timings and simulations. `python -m benchmarks --help` lists them."""
