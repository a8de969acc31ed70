"""The factories that `methods` in params.yaml names. Each makes a method that has seen no frame."""
