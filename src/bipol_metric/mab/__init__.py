"""The MAB datasets: fetch, build, translate and describe them."""
