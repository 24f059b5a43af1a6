"""What the features share. It imports none of them.

Start with `hooks`, through which a feature adds anything to Blender, and `operators`, the bases of
its buttons. `jobs` runs long work, `watching` follows the user's edits, and `painter`, `sketch` and
`canvas` draw over the viewport.
"""
