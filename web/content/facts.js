// For each sample policy, facts that break it.
export const FACTS = {
  expenses: {
    amount: 240,
    category: "meals",
    attendees: 3,
    nights: 0,
    days_since_purchase: 12,
    has_receipt: false,
    manager_approved: false,
    employee: { is_contractor: false },
  },
  lending: {
    applicant: { age: 34, credit_score: 705, monthly_income: 4200, monthly_debt: 1500 },
    loan: { kind: "auto", principal: 28000, monthly_payment: 560, apr: 7.5, term_months: 60 },
    collateral_value: 31000,
    has_mortgage_insurance: false,
  },
  dosing: {
    drug: "paracetamol",
    dose_mg: 500,
    doses_per_day: 4,
    daily_mg: 2000,
    patient: { age_months: 72, weight_kg: 20, liver_disease: false, kidney_disease: false, pregnant: false },
  },
};
