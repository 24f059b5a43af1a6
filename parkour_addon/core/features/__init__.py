"""What a level offers a climber, and how it is found.

Start with `network` and `rules`. Generation runs `rims`, `ledges`, `placing` and then `linking`.
`edges` tells whether a point is still on one. `rail_finding` finds the `rails`.
"""
