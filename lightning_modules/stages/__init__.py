"""One script per DVC stage, named as the stage and its section of params.yaml."""
