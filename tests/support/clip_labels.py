"""The right move for each third-party clip. The table is model-labelled.

The labels come from the clips' names, their publishers' notes and stick figures of the doubtful
ones. A clip that is not listed is no move.
"""

MIXAMO = {
    "Big Jump": "JUMP",  # it ends in a roll
    "Braced Hang Climb": "MOUNT",
    "Braced Hang Hop Down": "HOP_DOWN",
    "Braced Hang Hop Right": "HOP_RIGHT",
    "Braced Hang Hop Up": "HOP_UP",
    "Braced Hang Right Shimmy": "SHIMMY_RIGHT",
    "Braced Jump From Wall": "LEAVE_HANG",
    "ClimbUp": "CLIMB_UP",
    "Crouched To Standing": "STAND_UP",
    "Drop To Freehang": "DROP_TO_HANG",
    "Erika Archer@Hanging Idle": "HANG_BRACED",
    "Erika Archer@Idle To Braced Hang": "GRAB",
    "Falling": "FALL",
    "Falling To Landing": "LAND",
    "FreeHang Left Shimmy": "SHIMMY_LEFT",
    "Freehang Climb": "MOUNT",
    "Freehang Idle": "HANG_FREE",
    "Idle": "IDLE",
    "Jog Forward": "RUN",
    "Jump": "JUMP",
    "JumpDown": "DROP",
    "JumpUp": "JUMP_UP",
    "Run": "RUN",
    "Standing": "LAND",
    "StepUp": "STEP_UP",
    "VaultFence": "VAULT",
    "Walk": "WALK",
}
LIBRARY = {"Fighting Idle": "IDLE", "Idle Listening": "IDLE", "Run Anime": "RUN"}
TRAVERSAL = {
    "bar_swing": "SWING_ON_BAR",
    "crouch_idle": "CROUCH_IDLE",
    "crouch_walk": "CROUCH_WALK",
    "ladder_loop": "CLIMB_LADDER",
    "ladder_top": "LADDER_TOP",
    "post_hop": "POST_HOP",
    "rope_climb": "CLIMB_ROPE",
    "rope_walk_forward": "BALANCE_WALK",
    "sidle_left": "SIDLE_WALK",
    "slide": "SLIDE",
    "vault_speed": "VAULT",
    "vault_two_hand": "JUMP_UP",  # it ends on top
    "wall_run": "WALL_RUN",
}
# Each vault take crosses its obstacle, turns round and crosses it again.
CAPTURES = {
    "0005_Jogging001 Run": "RUN",
    "0017_MonkeyVault001 Kong Vault": "KONG_VAULT",
    "0017_MonkeyVault001 Kong Vault.001": "KONG_VAULT",
    "0017_SpeedVault001 Vault": "VAULT",
    "0017_SpeedVault001 Vault.001": "VAULT",
}
LABELS = MIXAMO | LIBRARY | TRAVERSAL | CAPTURES


def labelled_files(test_data):
    folders = (test_data / "clips" / name for name in ("mixamo", "traversal", "captures"))
    files = (path for folder in folders for path in sorted(folder.iterdir()))
    return [test_data / "clips" / "library_ue.glb", *files]
