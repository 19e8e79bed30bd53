"""Graph cuts: superpixels → foreground odds → sets of superpixels that may be a whole object."""
