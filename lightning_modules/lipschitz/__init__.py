"""Becktor et al. 2020: a RetinaNet for boats and buoys, under Lipschitz constraints."""
