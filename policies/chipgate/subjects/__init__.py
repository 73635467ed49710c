"""The few frozen shapes that readers produce and rules judge.

Those made for every review have `gc=False`: nothing that they hold leads back to them, so they are in no cycle.
"""
