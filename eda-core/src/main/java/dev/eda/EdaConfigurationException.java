package dev.eda;

/** A mistake in a property or a listener, which stops the application from starting. */
public class EdaConfigurationException extends RuntimeException {

    private final String problem;
    private final String remedy;

    /**
     * Describes a mistake.
     *
     * @param problem what is wrong, naming the key or the method
     * @param remedy what to do about it
     */
    public EdaConfigurationException(String problem, String remedy) {
        super(problem + " " + remedy);
        this.problem = problem;
        this.remedy = remedy;
    }

    public String problem() {
        return problem;
    }

    public String remedy() {
        return remedy;
    }
}
