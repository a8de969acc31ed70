"""The posterior over rhythms, given a light's transitions: a bank of Kalman filters and of aperiodic models.

A template is a periodic timing. A hypothesis is a template, the index of its next edge, a weight, and a Gaussian over
the light's deviation from the template. Each transition multiplies each weight by that transition's density. The
posterior of a rhythm is the weight of the hypotheses that have its name, divided by the total weight.

In the order to read them:

    templates     periodic timings of a given shape, on grids
    prior         which templates there are, and their weights
    bank          the templates as arrays, and the linear model of their deviations
    kalman        one hypothesis: its state, the predicted time of an edge, and the Kalman update
    likelihood    the density of a transition, summed over the ways in which waves or clutter alter the schedule
    constraints   how far a timing may deviate and keep its name
    spawning      new hypotheses at a transition
    updating      all hypotheses at a transition, and between transitions
    posterior     the weight of the hypotheses that have one name
    aperiodic     the alternatives to every rhythm
    filter        Bayes' rule over all of those, with pruning
    repetition    cheap tests for repeating intervals
    estimator     restarts the filter when an outlier has removed the true hypothesis
"""
